// Package layers has no code. Its test holds the module's imports to the
// directions that docs/architecture.md describes.
package layers
