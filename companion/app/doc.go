// Package app assembles the companion program from its settings.
//
// [Load] reads the settings: flags first, then the environment, then config.json
// in the data folder. [Open] turns them into an [App], which holds the store, the
// models and the engine that every command shares. [App.Serve] adds the HTTP
// server and the background workers.
//
// A program that has settings of its own does not need this package: it builds
// a companion.Engine directly.
package app
