package shell

import (
	"slices"
	"strings"
)

// harmlessDevices can be written to without changing a file.
const harmlessDevices = "/dev/null /dev/zero /dev/stdout /dev/stderr /dev/tty /dev/fd/1 /dev/fd/2 " + pipeDevice

// pipeDevice stands for the name that a process substitution gets.
const pipeDevice = "/dev/fd/63"

// change records a change whose paths are as the command wrote them.
func (a *analysis) change(by string, c Change) {
	if c.Path == "" || !a.spend(1) {
		return
	}
	c.Maybe = c.Maybe || a.maybe
	c.Guess = c.Guess || a.guess || a.isApproximate(c.Path) || a.isApproximate(c.From)
	c.Path, c.From = a.portable(c.Path), a.portable(c.From)
	for _, from := range suffixed(c.From) {
		for _, name := range suffixed(c.Path) {
			each := c
			each.From, each.Path = from, name
			a.record(by, each)
		}
	}
}

// suffixed spells out "d/**.bak", which is what becomes of "$f.bak" when f is d or any path in it.
func suffixed(name Pattern) []Pattern {
	folder, suffix, ok := strings.Cut(string(name), "/**")
	if !ok || suffix == "" || suffix[0] == '/' {
		return []Pattern{name}
	}
	return []Pattern{Pattern(folder + "/**/*" + suffix), Pattern(folder + suffix)}
}

// record adds a change as it is in each folder that the shell may be in.
func (a *analysis) record(by string, c Change) {
	relative := c.Path[0] != '/' || c.From != "" && c.From[0] != '/'
	for i, folder := range append([]Pattern{a.folder}, a.strays...) {
		placed := c
		placed.Path, placed.Stray = folder.Join(c.Path), i > 0
		if c.From != "" {
			placed.From = folder.Join(c.From)
		}
		name := string(placed.Path)
		computed := (c.Path + c.From + placed.Path + placed.From).hasUnknown()
		switch {
		case computed && c.Kind != Preserve:
			a.opaque(by + " on a path that is worked out as it runs")
			a.mentionPath(c.Path, maxMentions)
			a.mentionPath(c.From, maxMentions)
		case listed(harmlessDevices, name) && c.Kind != Move:
		case strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/dev/shm/") && c.Kind != Move:
			a.opaque(by + " on a device")
		case i == 0 || relative:
			a.Changes = append(a.Changes, placed)
			// Git Bash keeps folders such as /tmp in a place of its own.
			offDrive := a.windows && !hasDrive(name[1:])
			a.incomplete = a.incomplete || c.Path.climbs() || c.From.climbs() || offDrive
		}
	}
}

// approximate notes that some patterns stand for only some of the paths that
// they match. A change to one of them is then a Guess, however it gets there.
func (a *analysis) approximate(paths []Pattern) []Pattern {
	if a.spend(len(paths)) {
		a.approximations = append(a.approximations, paths...)
	}
	return paths
}

func (a *analysis) isApproximate(name Pattern) bool {
	return slices.ContainsFunc(a.approximations, func(p Pattern) bool {
		return name == p || strings.HasPrefix(string(name), string(p)) && !p.exact()
	})
}

// absolute is a path as the command wrote it, taken from the current folder.
func (a *analysis) absolute(name Pattern) Pattern { return a.folder.Join(a.portable(name)) }

// portable puts a Windows path in the model's form: C:/x, C:\x and Git Bash's
// /c/x all become /C:/x. On other systems it changes nothing.
func (a *analysis) portable(name Pattern) Pattern {
	if !a.windows {
		return name
	}
	text := strings.ReplaceAll(string(name), `\\`, "/")
	switch {
	case hasDrive(text):
		text = "/" + strings.ToUpper(text[:1]) + text[1:]
	case len(text) > 1 && text[0] == '/' && hasDrive(text[1:2]+":"+text[2:]):
		text = "/" + strings.ToUpper(text[1:2]) + ":" + text[2:]
	case strings.HasPrefix(text, "//"):
		text = "/UNC:" + text[1:]
	}
	return Pattern(text)
}

func hasDrive(name string) bool {
	return len(name) > 1 && isLetter(name[0]) && name[1] == ':' &&
		(len(name) == 2 || name[2] == '/' || name[2] == '\\')
}

// isWindows reports whether a folder in the model's form came from Windows.
func isWindows(folder string) bool {
	return hasDrive(strings.TrimPrefix(folder, "/")) || strings.HasPrefix(folder, "/UNC:")
}
