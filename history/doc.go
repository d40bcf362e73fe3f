// Package history has the one idea of a file's content, and of changing it.
//
// The package is pure. Bytes are read through functions that their source supplies.
package history
