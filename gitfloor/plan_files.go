package gitfloor

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/writer"
)

// planner works out what each path held when a state was saved.
type planner struct {
	opened
	manifest
	account
	// named are the paths that the user gave, and selected those with what has to go with them.
	named, selected []string
	roots           []scan.Root
	present         scan.Tree
	wanted          map[string]history.File
	plan            Plan
}

// account says which paths a state speaks for.
type account struct {
	listed, modes  map[string]file
	scope, outside map[string]bool
	thorough       bool
}

// account leaves out any scope that is too wide to have been a project's.
func (m manifest) account() account {
	a := account{map[string]file{}, map[string]file{}, map[string]bool{}, map[string]bool{}, m.Saver != nil}
	for _, f := range m.Files {
		a.listed[string(f.Path)] = f
	}
	for _, f := range m.Modes {
		a.modes[string(f.Path)] = f
	}
	for _, o := range m.Outside {
		a.outside[string(o.Path)] = true
	}
	wide := findWide()
	for _, folder := range m.Scope {
		a.scope[string(folder)] = !wide.has(string(folder))
	}
	return a
}

// implies reports whether a path that the state does not list was as its commit has it, or absent.
func (a account) implies(name string) (inScope bool) {
	for ; name != "/"; name = path.Dir(name) {
		switch {
		case a.outside[name]:
			return false
		case a.scope[name] && a.thorough:
			return true
		}
		inScope = inScope || a.scope[name]
	}
	return inScope
}

// plan uses and adds to scans, which has the present by the roots that were scanned.
func (o opened) plan(ctx context.Context, state State, m manifest, options Options, scans map[string]scan.Tree) (Plan, error) {
	p := planner{opened: o, manifest: m, account: m.account(), wanted: map[string]history.File{}}
	p.choose(options.Paths)
	p.roots = p.findRoots()
	key := fmt.Sprint(p.roots)
	if _, done := scans[key]; !done {
		tree, err := o.scanner(state.Project).Scan(ctx, p.roots...)
		if err != nil {
			return Plan{}, err
		}
		scans[key] = tree
	}
	p.present = scans[key]
	p.wantImplied(ctx)
	p.wantListed()
	for name, file := range options.Also {
		if _, listed := p.listed[name]; !listed && !p.implies(name) {
			p.wanted[name] = file
		}
	}
	p.reportOutside()
	if !p.thorough || p.somethingIsGone() {
		p.keepOlderFiles(state)
	}
	p.wantFolders()
	p.reportUnknown()

	files := NewPlan(state.Project, p.wanted, p.named)
	p.plan.Project, p.plan.Changes, p.plan.blocked = state.Project, files.Changes, files.blocked
	p.plan.Problems = append(p.plan.Problems, files.Problems...)
	p.warnOfChanges()
	for _, r := range p.Repos {
		p.planRepo(ctx, r, options.FilesOnly)
	}
	p.plan.again = func(ctx context.Context) (Plan, error) { return o.plan(ctx, state, m, options, map[string]scan.Tree{}) }
	return p.plan, ctx.Err()
}

func (p *planner) problem(name, reason string) {
	p.plan.Problems = append(p.plan.Problems, history.Problem{Path: name, Reason: reason})
}

func (p *planner) warn(name, reason string) {
	p.plan.Warnings = append(p.plan.Warnings, history.Problem{Path: name, Reason: reason})
}

// choose takes the user's paths, in the spelling that the disk or else the state has for them.
func (p *planner) choose(paths []string) {
	for _, name := range spell(paths) {
		if _, listed := p.listed[name]; !listed && !host.Exists(name) && host.IgnoresCase(name) {
			for other := range p.listed {
				if len(other) >= len(name) && strings.EqualFold(other[:len(name)], name) && pathname.Within(other[:len(name)], other) {
					name = other[:len(name)]
				}
			}
		}
		p.named = append(p.named, name)
		p.selected = append(append(p.selected, name), writer.Companions(name)...)
	}
}

func (p *planner) selects(name string) bool { return len(p.named) == 0 || within(p.selected, name) }

// findRoots says where the present has to be scanned, to find what has come or changed since.
func (p *planner) findRoots() (roots []scan.Root) {
	for _, folder := range slices.Sorted(maps.Keys(p.scope)) {
		for _, name := range append(slices.Clone(p.selected), folder) {
			if !p.scope[folder] || !pathname.Within(folder, name) || !p.selects(name) || host.BehindLink(name) {
				continue
			}
			// Where the state has every file, so must the scan, whatever git has now.
			_, hasRepoFiles := p.listed[name+"/.git"]
			roots = append(roots, scan.Root{Path: name, Committed: p.repoOf(name).Dir == "" || hasRepoFiles})
		}
	}
	return roots
}

// wantListed takes the paths that the state spells out.
func (p *planner) wantListed() {
	var names []string
	fences, fenced := p.fences(), map[string]bool{}
	for name := range p.listed {
		switch fence := fences(name); {
		case !p.selects(name):
		case fence != "":
			fenced[fence] = true
		default:
			names = append(names, name)
		}
	}
	for _, fence := range slices.Sorted(maps.Keys(fenced)) {
		p.warn(fence, "it is not this project's, and is left as it is: name a path in it to put that back")
	}
	files, failures := make([]history.File, len(names)), make([]error, len(names))
	host.Each(len(names), func(i int) { files[i], failures[i] = p.savedFile(p.manifest, p.listed[names[i]]) })
	for i, name := range names {
		if failures[i] == nil {
			p.wanted[name] = files[i]
		} else if now, _ := writer.Read(name); now.ID != files[i].ID {
			p.problem(name, failures[i].Error())
			p.plan.lacking = true
		}
	}
}

// savedFile is what a state's entry stands for.
func (o opened) savedFile(m manifest, f file) (saved history.File, err error) {
	saved = m.shape(f)
	if f.Blob != "" {
		saved.Content, err = o.content(f.Blob)
	}
	return saved, err
}

func (o opened) content(blob string) (history.Content, error) {
	size, err := o.db.Size(blob)
	return history.Content{ID: blob, Size: size, Source: func(to io.Writer) error { return o.db.Copy(to, blob) }}, err
}

// fences returns a function that gives the folder which keeps a restore from a
// listed path, or "". A path is fenced off if a whole-tree save took it from
// somewhere that is not the project's, and the user has named nothing there.
func (p *planner) fences() func(name string) string {
	var fences []string
	for folder, isProject := range p.scope {
		if !isProject {
			fences = append(fences, folder)
		}
	}
	for folder, skip := range p.present.Skipped {
		if _, inScope := p.scope[folder]; (skip.Kind == scan.OtherWorktree || skip.Kind == scan.Closed) && !inScope && !p.outside[folder] {
			fences = append(fences, folder)
		}
	}
	return func(name string) string {
		for _, fence := range fences {
			namedInside := slices.ContainsFunc(p.named, func(n string) bool { return n != fence && pathname.Within(fence, n) })
			if pathname.Within(fence, name) && !namedInside {
				return fence
			}
		}
		return ""
	}
}

// wantImplied takes the paths that the state does not list, and that differ from its commits now.
func (p *planner) wantImplied(ctx context.Context) {
	byRepo := map[name][]string{}
	add := func(path, repoNow string) {
		// The files of a repository that came later are that repository's business.
		if then := p.repoOf(path).Dir; repoNow == "" || repoNow == string(then) {
			byRepo[then] = append(byRepo[then], path)
		}
	}
	for path, found := range p.present.Files {
		add(path, found.Repo)
	}
	for path, stat := range p.present.Modes {
		if !stat.IsFolder() && p.thorough && p.repoOf(path).Dir != "" && repoTop(path) == string(p.repoOf(path).Dir) {
			add(path, "")
		}
	}
	for path, f := range p.modes {
		if !f.mode().IsDir() {
			add(path, "")
		}
	}
	for _, r := range append(slices.Clone(p.Repos), repo{}) {
		if err := p.wantCommitted(ctx, r, byRepo[r.Dir]); err != nil {
			p.problem(string(r.Dir), fmt.Sprintf("git no longer has commit %.12s there, so only the files that were uncommitted then can be put back", r.Head))
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(p.present.Repos)) {
		if string(p.repoOf(dir).Dir) != dir && p.implies(dir) {
			p.warn(dir, "it is a repository that came later, and is left as it is")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.present.Skipped)) {
		if failure := p.present.Skipped[path].Failure; failure != "" && p.implies(path) {
			p.problem(path, "what is new in it stays, since "+failure)
		}
	}
}

// somethingIsGone reports whether a path that cannot be put back is absent now.
func (p *planner) somethingIsGone() bool {
	return slices.ContainsFunc(slices.Concat(p.plan.Problems, p.plan.Warnings), func(problem history.Problem) bool {
		return !host.Exists(problem.Path)
	})
}

// keepOlderFiles spares the files that are older than a state which does not have them.
// One may have been moved from a path that cannot be put back. Or it was in a folder
// that could not be read, which the first release did not always record.
func (p *planner) keepOlderFiles(state State) {
	for name, found := range p.present.Files {
		born, known := host.Born(name)
		older := found.Modified < state.Time.UnixNano() && (!known || born.Before(state.Time))
		if wanted, ok := p.wanted[name]; ok && wanted.Kind == checkpoint.Absent && found.Exists && older {
			delete(p.wanted, name)
			p.warn(name, "it is older than the state, which does not have it, so it is left as it is")
		}
	}
}

// wantCommitted takes what a state's commit has at some paths, and wherever today's commit differs from it.
func (p *planner) wantCommitted(ctx context.Context, r repo, names []string) error {
	dir := git.Repo{Dir: string(r.Dir)}
	today, scanned := p.present.Repos[dir.Dir]
	if r.Dir != "" && !p.concerns(r) {
		return nil
	}
	if r.Head != "" && !git.IsTop(dir.Dir) {
		return git.ErrMissing
	}
	if scanned && today.Head != "" && today.Head != r.Head {
		changed, err := dir.Diff(ctx, r.Head, today.Head)
		if err != nil {
			return err
		}
		names = slices.AppendSeq(names, maps.Keys(changed))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, listed := p.listed[name]
		return listed || !p.implies(name) || !p.selects(name) || p.repoOf(name).Dir != r.Dir ||
			p.present.IsSkipped(name) || scanned && today.Index.LeavesOut(dir.Relative(name))
	})
	tree := git.Entries{}
	if r.Head != "" && len(names) > 0 {
		all, err := dir.Tree(ctx, r.Head, names...)
		if err != nil {
			return err
		}
		tree = all
	}
	committed := git.Entries{}
	for _, name := range names {
		if entry := tree[name]; entry.Blob() {
			committed[name] = entry
		} else if entry.ID == "" {
			p.wanted[name] = history.File{}
		}
	}
	files, problems := dir.Files(ctx, committed, r.Checkout || !p.thorough)
	p.plan.Problems = append(p.plan.Problems, problems...)
	for name, file := range files {
		p.wanted[name] = p.withMode(name, file, today.Config)
	}
	return nil
}

// concerns reports whether a repository has any path that the state implies and the user has selected.
func (p *planner) concerns(r repo) bool {
	return slices.ContainsFunc(p.roots, func(root scan.Root) bool {
		return pathname.Within(string(r.Dir), root.Path) || pathname.Within(root.Path, string(r.Dir))
	})
}

// withMode adds to a committed file what the state knows of its mode and owner.
func (p *planner) withMode(name string, file history.File, config git.Config) history.File {
	now, _ := host.StatOf(name)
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

// wantFolders puts back the modes of committed folders, and has the folders that came later removed if they end up empty.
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

var kindWords = map[scan.Kind]string{
	scan.Cache:         "it is a cache or installed dependencies",
	scan.Output:        "git ignores it, and it is named like build output",
	scan.Excluded:      "your patterns exclude it",
	scan.OtherWorktree: "it is another worktree",
	scan.Closed:        "it is Claude Code's or prewind's own folder",
	overBudget:         "it was past the budget for build output",
	"":                 "it is named like build output",
}

// reportOutside says what the state left out, unless that is a file which has not changed since.
func (p *planner) reportOutside() {
	for _, o := range p.Outside {
		name := string(o.Path)
		namedInside := slices.ContainsFunc(p.named, func(n string) bool {
			_, listed := p.listed[n]
			return pathname.Within(name, n) && (!listed || n == name)
		})
		now, err := host.StatOf(name)
		changed := !now.Exists && err == nil || stampOf(now) != o.Stamp
		switch {
		case !p.selects(name) && !namedInside:
		case o.Reason != "" && (changed || o.Stamp == ""):
			p.problem(name, "it was not saved: "+o.Reason)
			p.plan.lacking = p.plan.lacking || o.Stamp != "" || !now.Exists
		case o.Reason == "" && namedInside:
			p.problem(name, "it was not saved: "+kindWords[o.Kind])
		case o.Reason == "" && !now.Exists:
			p.warn(name, "it is gone, and was not saved: "+kindWords[o.Kind])
			p.plan.lacking = p.plan.lacking || o.Kind == overBudget || slices.Contains(p.Scope, o.Path)
		case o.Kind != scan.Closed:
			p.plan.Skipped = append(p.plan.Skipped, name)
		}
	}
}

// reportUnknown finds the named paths of which neither the state nor the disk has anything to say.
func (p *planner) reportUnknown() {
	for _, name := range p.named {
		known := p.implies(name) && host.Exists(name)
		for other := range p.wanted {
			known = known || pathname.Within(name, other)
		}
		reported := slices.ContainsFunc(p.plan.Problems, func(problem history.Problem) bool {
			return pathname.Within(problem.Path, name) || pathname.Within(name, problem.Path)
		})
		if !known && !reported {
			p.problem(name, "this state knows nothing of it: check its spelling")
		}
	}
}

// warnOfChanges names the files that are put back from a doubtful copy, or over newer work.
func (p *planner) warnOfChanges() {
	for _, c := range p.plan.Changes {
		switch f := p.listed[c.Path]; {
		case f.Torn:
			p.warn(c.Path, "a program was writing to it while it was saved, so the copy may be inconsistent")
		case f.After != "" && c.From.HasContent() && c.From.ID != f.After:
			p.warn(c.Path, "it has changed again since that restore, and those changes go too")
		}
	}
}
