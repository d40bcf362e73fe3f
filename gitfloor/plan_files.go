package gitfloor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/workplace"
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
	// reowned are the committed files and folders that have another owner now, if that can be put back.
	reowned map[string]host.Stat
	wanted  map[string]history.File
	plan    Plan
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
	wide := workplace.FindWide()
	for _, folder := range m.Scope {
		a.scope[string(folder)] = !wide.Has(string(folder))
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
	p.plan.Project = state.Project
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
	p.reowned = p.findReowned()
	p.wantImplied(ctx)
	p.wantListed()
	for name, file := range options.Also {
		if _, listed := p.listed[name]; !listed && !p.implies(name) {
			p.wanted[name] = file
		}
	}
	for _, name := range options.Except {
		delete(p.wanted, name)
	}
	p.reportOutside()
	p.keepUnsaved(options.unsaved)
	if !p.thorough || p.somethingIsGone() {
		p.keepOlderFiles(state)
	}
	p.wantFolders()
	p.wantOwnedFolders()
	p.reportUnknown()

	files := newPlan(state.Project, p.wanted, p.named)
	p.plan.Changes, p.plan.blocked = files.Changes, files.blocked
	p.plan.Warnings = append(p.plan.Warnings, files.Warnings...)
	p.plan.Problems = append(p.plan.Problems, files.Problems...)
	p.warnOfChanges()
	for _, r := range p.Repos {
		p.planRepo(ctx, r, options.FilesOnly)
	}
	p.plan.again = func(ctx context.Context) (Plan, error) { return o.plan(ctx, state, m, options, map[string]scan.Tree{}) }
	return p.plan, ctx.Err()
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
		_, listed := p.listed[name]
		target := p.leadsTo(p.manifest, name)
		if target != "" {
			p.named = append(p.named, target)
			p.selected = append(append(p.selected, target), writer.Companions(target)...)
		}
		if target == "" || listed {
			p.named = append(p.named, name)
		}
		p.selected = append(append(p.selected, name), writer.Companions(name)...)
	}
}

// leadsTo is what a symlink led to then, or else leads to now, if a state lists that or something under it.
func (o opened) leadsTo(m manifest, link string) string {
	target := host.OnDisk(link)
	if at := slices.IndexFunc(m.Files, func(f file) bool { return string(f.Path) == link }); at >= 0 {
		if m.Files[at].entry().Mode != git.ModeSymlink {
			return ""
		}
		text, _ := o.db.Read(m.Files[at].Blob) // the plan reports any damage
		target = host.OnDisk(pathname.From(path.Dir(link), string(text)))
	}
	isUnder := func(f file) bool { return pathname.Within(target, string(f.Path)) }
	if pathname.Within(target, link) || !slices.ContainsFunc(m.Files, isUnder) {
		return ""
	}
	return target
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
	for _, name := range slices.Sorted(maps.Keys(p.listed)) {
		switch fence := fences(name); {
		case !p.selects(name):
		case fence != "":
			fenced[fence] = true
		case p.listed[name].Mentioned && !p.namesApart(name) && host.Exists(name):
			p.warnOfMentioned(name)
		default:
			names = append(names, name)
		}
	}
	for _, fence := range slices.Sorted(maps.Keys(fenced)) {
		p.warn(fence, "it is not this project's, and is left as it is: name a path in it to put that back")
	}
	files, failures := make([]history.File, len(names)), make([]error, len(names))
	parallel.Each(len(names), func(i int) { files[i], failures[i] = p.savedFile(p.manifest, p.listed[names[i]]) })
	for i, name := range names {
		if failures[i] == nil {
			p.wanted[name] = files[i]
		} else if now, _ := writer.Read(name); now.ID != files[i].ID {
			p.problem(name, failures[i].Error())
			p.plan.lacking = true
		}
	}
}

// namesApart reports whether the user has named a path other than by naming the whole project.
func (p *planner) namesApart(name string) bool {
	return slices.ContainsFunc(p.selected, func(selected string) bool {
		return pathname.Within(selected, name) && !pathname.Within(selected, p.plan.Project)
	})
}

// keepUnsaved spares the journals of a database that the state left out, and deletes
// nothing at some paths that a newer state left out.
func (p *planner) keepUnsaved(unsaved []string) {
	for database := range p.outside {
		for _, journal := range writer.Companions(database) {
			delete(p.wanted, journal)
		}
	}
	for name, file := range p.wanted {
		if file.Kind == checkpoint.Absent && within(unsaved, name) {
			delete(p.wanted, name)
		}
	}
	for _, name := range unsaved {
		p.outside[name] = true // nor are its folders removed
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
	for path, stat := range p.reowned {
		if !stat.IsFolder() {
			add(path, "")
		}
	}
	for path, skip := range p.present.Skipped {
		if skip.Kind == scan.Excluded && !skip.IsFolder() {
			add(path, "")
		}
	}
	for _, r := range append(slices.Clone(p.Repos), repo{}) {
		if err := p.wantCommitted(ctx, r, byRepo[r.Dir]); err != nil {
			p.problem(string(r.Dir), whyNoCommit(ctx, r))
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
