package gitfloor

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// withMode adds to a committed file what the state knows of its mode and owner.
func (p *planner) withMode(name string, file history.File, config git.Config) history.File {
	now, _ := host.StatOf(name)
	if _, ok := p.reowned[name]; ok {
		file.Owner = new(history.Owner(p.savedOwner(name)))
	}
	if unusual, ok := p.modes[name]; ok {
		shape := p.shape(unusual)
		file.Mode, file.KnownMode, file.Owner = shape.Mode, shape.KnownMode, shape.Owner
	} else if now.Exists && config.NoModes {
		file.KnownMode = 0
	} else if p.thorough && !host.UsualMode(now.Mode, p.Saver.Umask) {
		file.Mode, file.KnownMode = p.usualMode(file.Mode&0o100 != 0), history.WholeMode
	}
	return file
}

func (p *planner) usualMode(executable bool) fs.FileMode {
	if executable {
		return 0o777 &^ p.Saver.Umask
	}
	return 0o666 &^ p.Saver.Umask
}

// wantFolders puts back the modes of committed folders, and has the folders that came later
// removed if they end up empty.
func (p *planner) wantFolders() {
	want := func(folder string, file history.File) bool {
		_, decided := p.wanted[folder]
		if decided || p.scope[folder] || !p.implies(folder) || !p.selects(folder) {
			return false
		}
		p.wanted[folder] = file
		return true
	}
	for folder, f := range p.modes {
		if f.mode().IsDir() && p.selects(folder) {
			p.wanted[folder] = p.shape(f)
		}
	}
	for _, name := range slices.Collect(maps.Keys(p.wanted)) {
		for p.wanted[name].Kind == checkpoint.Absent && want(path.Dir(name), history.File{}) {
			name = path.Dir(name)
		}
	}
	if !p.thorough {
		return
	}
	for folder := range p.present.Folders {
		want(folder, history.File{})
	}
	for folder, stat := range p.present.Modes {
		if stat.IsFolder() && !host.UsualMode(stat.Mode, p.Saver.Umask) && repoTop(folder) == string(p.repoOf(folder).Dir) {
			want(folder, history.File{Kind: checkpoint.Folder, Mode: p.usualMode(true), KnownMode: history.WholeMode})
		}
	}
}

// savedOwner is whose a committed path was. A state records that only where it is not its folder's.
func (p *planner) savedOwner(name string) host.Owner {
	for ; ; name = path.Dir(name) {
		if f := cmp.Or(p.modes[name], p.listed[name]); f.Mode != "" {
			return host.Owner(*p.shape(f).Owner)
		}
		if !p.implies(name) {
			stat, _ := host.StatOf(name)
			return stat.Owner
		}
	}
}

// findReowned finds the committed paths whose owner has changed. Only root could put that back.
func (p *planner) findReowned() map[string]host.Stat {
	if host.Me().User != 0 || !p.thorough {
		return nil
	}
	reowned, seen := map[string]host.Stat{}, map[string]bool{}
	differs := func(name string) bool {
		stat, _ := host.StatOf(name)
		return stat.Exists && stat.Owner != p.savedOwner(name)
	}
	// The scan finds only the paths whose owner is not their folder's, and so not those under them.
	tops := slices.Concat(slices.Collect(maps.Keys(p.present.Modes)), slices.Collect(maps.Keys(p.modes)))
	for _, root := range p.roots {
		tops = append(tops, root.Path)
	}
	for _, top := range tops {
		dir := git.Repo{Dir: string(p.repoOf(top).Dir)}
		today, scanned := p.present.Repos[dir.Dir]
		if !scanned || today.Config.NoModes || !differs(top) {
			continue
		}
		for _, record := range today.Index.Under(strings.TrimPrefix(top[len(dir.Dir):], "/")) {
			for name := path.Join(dir.Dir, record.Name); !seen[name] && p.implies(name); name = path.Dir(name) {
				seen[name] = true
				if differs(name) {
					reowned[name], _ = host.StatOf(name)
				}
			}
		}
	}
	return reowned
}

// wantOwnedFolders gives committed folders their owners back.
func (p *planner) wantOwnedFolders() {
	for folder, stat := range p.reowned {
		wanted, decided := p.wanted[folder]
		if !decided {
			wanted = history.File{Kind: stat.Kind(), Mode: stat.Mode & host.ModeBits, KnownMode: history.WholeMode}
		}
		if wanted.Kind == checkpoint.Folder && p.selects(folder) {
			wanted.Owner = new(history.Owner(p.savedOwner(folder)))
			p.wanted[folder] = wanted
		}
	}
}
