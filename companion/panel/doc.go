// Package panel is the web page on which people chat, and see and correct what is remembered.
//
// It holds the page's files and the sign-in. The page is a client of the HTTP API that
// `companion serve` offers, which docs/http.md describes.
//
// [Panel.Link] makes a link that works once. Opening it gives the browser a cookie that
// scripts cannot read, and that counts only in requests from the panel's own origin.
package panel
