// Package dsh connects a companion to DeepSeek Harness (DSH).
//
// [Host] lets an engine serve DSH as a plain model provider without storing
// DSH's own calls and notes as something the user said.
package dsh
