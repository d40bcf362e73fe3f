package oid

import "strings"

// A version's name starts with some of its path's id, and goes on with some of its content's.
const (
	pathLength = 4
	nameLength = 12
)

// Name is the short name of the version of a path that has some id, or empty if the id is.
func Name(path, id string) string {
	if id == "" {
		return ""
	}
	return pathKey(path) + id[:nameLength-pathLength]
}

func pathKey(path string) string { return Blob([]byte(path))[:pathLength] }

// IsName reports whether a text has the form of a version's name, or of most of one.
func IsName(text string) bool {
	return 8 <= len(text) && len(text) <= nameLength && strings.Trim(text, "0123456789abcdef") == ""
}

// FitsPath reports whether a version of some path could have a name.
func FitsPath(name, path string) bool { return strings.HasPrefix(name, pathKey(path)) }
