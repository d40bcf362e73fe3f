// Package sibling keeps what the public packages need of each other out of the library's API.
//
// Go has no way to export a name to some packages only. So a public package that has such
// names gives them out through one function, Internal, which takes a [Key].
package sibling

// Key opens a public package's Internal function. No other module can name it.
type Key struct{ _ struct{} }
