// Package postgres keeps a [memory.Store] in PostgreSQL, so that several servers can share it.
//
// It needs a stock server, version 13 or later, and a UTF-8 database. No extension is used.
// The tables are made on first use, in the first schema of the connection's search_path.
// Writers of one owner take turns, and those of different owners run side by side.
//
// Each connection keeps prepared statements and an advisory lock, so a
// pooler between the program and the server must work in session mode.
package postgres
