package install

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/jsonfile"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/plugin"
)

const (
	receiptName = "installed.json"
	// generated is where Claude Code writes the declarations of its API.
	generated = ".claude-plugin/types"
)

// receipt marks a folder as prewind's, and tells its files from any that the user added or changed.
type receipt struct {
	Program string `json:"prewind"`
	Scope   Scope  `json:"scope,omitempty"`
	// Files has the digest of each, by its path in the folder.
	Files map[string]string `json:"files"`
}

// digest ignores line ends, which git may convert in a folder that a team shares.
func digest(text []byte) string {
	return oid.Blob(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

// modFolder is the place of the mod and the skill, and what was put there.
type modFolder struct {
	path string
	// linked is set if the folder of skills is a link, whose target has to stay.
	linked bool
	receipt
}

// openMod follows links on the way to the folder, but not one in its own place.
func openMod(folder string) modFolder {
	folder = pathname.From("", folder)
	m := modFolder{path: path.Join(resolve(path.Dir(folder)), path.Base(folder))}
	m.linked = host.Lstat(path.Dir(folder)).Kind == checkpoint.Symlink
	if host.Lstat(m.path).Kind != checkpoint.Folder || jsonfile.Read(host.Native(m.at(receiptName)), &m.receipt) != nil {
		m.receipt = receipt{}
	}
	maps.DeleteFunc(m.Files, func(name, _ string) bool { return !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) })
	return m
}

func (m modFolder) at(name string) string { return path.Join(m.path, name) }

func (m modFolder) ours() bool { return m.Program != "" }

func (m modFolder) vacant() bool {
	kind := host.Lstat(m.path).Kind
	entries, err := host.ReadFolder(m.path)
	return kind == checkpoint.Absent || kind == checkpoint.Folder && err == nil && len(entries) == 0
}

// present is the digest of a plain file in the folder, or empty if there is none.
func (m modFolder) present(name string) string {
	if host.BehindLink(m.at(name)) || host.Lstat(m.at(name)).Kind != checkpoint.File {
		return ""
	}
	text, err := host.ReadFile(host.Native(m.at(name)), maxFileSize)
	if err != nil {
		return ""
	}
	return digest(text)
}

// untouched reports whether a file is as it was laid.
func (m modFolder) untouched(name string) bool {
	return m.Files[name] != "" && m.present(name) == m.Files[name]
}

// removals are the files that are as they were laid, and the folders around them.
// The writer removes a folder only if that leaves it empty.
func (m modFolder) removals() map[string]history.File {
	wanted := map[string]history.File{}
	for name := range m.Files {
		if m.untouched(name) {
			wanted[m.at(name)] = history.File{}
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if host.Lstat(m.at(folder)).Kind == checkpoint.Folder {
				wanted[m.at(folder)] = history.File{}
			}
		}
	}
	return wanted
}

// modFiles are the mod's for a scope. One user's own are kept out of the project's commits.
func modFiles(scope Scope, program string) map[string]string {
	files := plugin.Files(program)
	if scope == Local {
		files[".gitignore"] = "*\n"
	}
	return files
}

// current reports whether the folder has all that would be laid now.
func (m modFolder) current() bool {
	for name, text := range modFiles(m.Scope, m.Program) {
		if m.present(name) != digest([]byte(text)) {
			return false
		}
	}
	return true
}

// lay puts the mod and the skill in the folder, in place of any earlier ones, and
// reports whether that changed anything. It never replaces what it did not write.
func (m modFolder) lay(scope Scope, program string) (bool, error) {
	if !m.ours() && !m.vacant() {
		return false, fmt.Errorf("%s was not made by `prewind install`", pathname.Display(m.path))
	}
	wanted, laid := m.removals(), receipt{Program: program, Scope: scope, Files: map[string]string{}}
	files := modFiles(scope, program)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		laid.Files[name] = digest([]byte(files[name]))
		occupied := host.Lstat(m.at(name)).Kind != checkpoint.Absent
		if occupied && !m.untouched(name) && m.present(name) != laid.Files[name] {
			return false, fmt.Errorf("%s has changed since it was installed", pathname.Display(m.at(name)))
		}
		wanted[m.at(name)] = plainFile([]byte(files[name]))
	}
	text, err := json.Marshal(laid, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return false, err
	}
	wanted[m.at(receiptName)] = plainFile(append(text, '\n'))
	return write(wanted)
}

// remove takes out what lay and Claude Code wrote in the folder, and reports whether
// there was any. The folder stays if the user has added or changed something in it.
func (m modFolder) remove() (bool, error) {
	if !m.ours() {
		return false, nil
	}
	wanted := m.removals()
	wanted[m.path], wanted[m.at(receiptName)] = history.File{}, history.File{}
	if skills := path.Dir(m.path); !m.linked {
		wanted[skills] = history.File{}
	}
	if types := m.at(generated); !host.BehindLink(types) && host.Lstat(types).Kind == checkpoint.Folder {
		removeAll(types, wanted)
	}
	return write(wanted)
}

func removeAll(name string, wanted map[string]history.File) {
	wanted[name] = history.File{}
	if host.Lstat(name).Kind != checkpoint.Folder {
		return
	}
	entries, _ := host.ReadFolder(name) // what cannot be listed stays
	for _, entry := range entries {
		removeAll(path.Join(name, entry.Name), wanted)
	}
}
