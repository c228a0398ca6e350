// Package layers has no code. Its test holds the module's imports to the
// directions that docs/contributing.md describes.
package layers
