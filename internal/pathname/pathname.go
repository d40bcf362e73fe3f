// Package pathname converts and compares paths in the model's form: absolute, clean,
// and with forward slashes on every system. It never looks at a disk.
package pathname

import (
	"path"
	"strings"
)

// From converts a path of any operating system, taken from folder if it is
// relative, to the model's form. `d:\src` becomes "/D:/src", and
// `\\server\share` becomes "/UNC:/server/share".
func From(folder, name string) string {
	switch {
	case hasDrive(name):
		name = "/" + strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], `\`, "/")
	case strings.HasPrefix(name, `\\`):
		name = "/UNC:" + strings.ReplaceAll(name[1:], `\`, "/")
	case Windows(folder):
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", folder, name)
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z' &&
		(len(name) == 2 || name[2] == '\\' || name[2] == '/')
}

// Windows reports whether a path in the model's form came from Windows.
func Windows(name string) bool {
	return strings.HasPrefix(name, "/UNC:") || name != "" && hasDrive(name[1:])
}

// Display converts a path back to the form of the system that it came from.
func Display(name string) string {
	if !Windows(name) {
		return name
	}
	if rest, ok := strings.CutPrefix(name, "/UNC:"); ok {
		name = "//" + rest
	} else if len(name) == len("/C:") {
		name += "/"
	}
	return strings.ReplaceAll(name[1:], "/", `\`)
}

// Within reports whether a path is a folder or lies under it.
func Within(folder, name string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

// Relative is the shortest plain way to name a path from a folder: the rest of
// the path if it lies under the folder, and the whole of it otherwise.
func Relative(folder, name string) string {
	if name == folder {
		return "."
	}
	if folder != "" && Within(folder, name) {
		return strings.TrimPrefix(name[len(folder):], "/")
	}
	return Display(name)
}

// RelativeAll is Relative for each of some paths.
func RelativeAll(folder string, names []string) []string {
	relative := make([]string, len(names))
	for i, name := range names {
		relative[i] = Relative(folder, name)
	}
	return relative
}
