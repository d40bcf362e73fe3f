package claudecode

import (
	"errors"
	"os"
	"path"
	"sync"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/scan"
)

// disk is the present, as the history asks about it.
type disk struct {
	project string
	// formers are the paths that the project had before.
	formers []string
	// elsewhere is set if the project is not on this machine.
	elsewhere bool
	// speller is nil where letter case matters.
	speller *host.Speller
	linked  sync.Map
}

func newDisk(project string, formers []string) *disk {
	d := &disk{project: project, formers: formers, elsewhere: !host.IsFolder(project)}
	if !d.elsewhere && host.IgnoresCase(project) {
		d.speller = new(host.Speller)
	}
	return d
}

func (d *disk) Locate(name string) string {
	if former := holder(d.formers, name); former != "" && !pathname.Within(d.project, name) {
		name = moved(name, former, d.project)
	}
	if d.speller != nil {
		return d.speller.Spell(name)
	}
	return name
}

var errElsewhere = errors.New("the project's folder is not on this machine")

func (d *disk) Stat(name string) (replay.Stat, error) {
	if d.elsewhere {
		return replay.Stat{}, errElsewhere
	}
	if d.isLinked(path.Dir(name)) {
		return replay.Stat{Linked: true}, nil
	}
	found, err := host.StatOf(name)
	if err != nil || !found.Exists {
		return replay.Stat{}, err
	}
	stat := replay.Stat{Kind: found.Kind(), Size: found.Size, Modified: time.Unix(0, found.Modified), Changed: time.Unix(0, found.Changed)}
	switch stat.Kind {
	case checkpoint.Symlink:
		stat.Target, err = os.Readlink(host.Native(name))
	case checkpoint.File:
		stat.Born, _ = host.Born(name)
	default:
	}
	return stat, err
}

// isLinked reports whether one of the project's folders is a symlink, or is behind one. What seems to be in it is somewhere else.
func (d *disk) isLinked(folder string) bool {
	if folder == d.project || !pathname.Within(d.project, folder) {
		return false
	}
	linked, known := d.linked.Load(folder)
	if !known {
		stat, _ := host.StatOf(folder)
		linked = stat.Kind() == checkpoint.Symlink || d.isLinked(path.Dir(folder))
		d.linked.Store(folder, linked)
	}
	return linked == true
}

func (d *disk) Open(name string) history.File {
	stat, _ := host.StatOf(name) // then reading it fails too
	file := history.File{Kind: stat.Kind(), Mode: stat.Mode & host.ModeBits, KnownMode: history.WholeMode}
	file.Size, file.Source = stat.Size, scan.Source(name, stat)
	return file
}
