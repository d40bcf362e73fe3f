package gitfloor

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/shellword"
)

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
			p.present.IsSkipped(name) && !p.isExcluded(name) || scanned && today.Index.LeavesOut(dir.Relative(name))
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
		switch entry := tree[name]; {
		case p.isExcluded(name) && entry.Blob():
			p.reportExcluded(name, r)
		case p.isExcluded(name):
		case entry.Blob():
			committed[name] = entry
		case entry.ID == "":
			p.wanted[name] = history.File{}
		}
	}
	if !p.thorough {
		p.keepConverted(ctx, dir, committed)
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

// isExcluded reports whether the user's patterns keep the present of just this path from being read.
func (p *planner) isExcluded(name string) bool { return p.present.Skipped[name].Kind == scan.Excluded }

// keepConverted drops the entries whose files git calls the same. The first release did
// not save what a filter or a conversion takes out of a file, and a checkout would lose that.
func (p *planner) keepConverted(ctx context.Context, dir git.Repo, committed git.Entries) {
	index := repoChange{repo: dir, index: p.present.Repos[dir.Dir].Index}
	var names []string
	var questions strings.Builder
	for name, entry := range committed {
		found := p.present.Files[name]
		sameMode := found.Mode&0o100 == entry.File().Mode&0o100
		switch {
		case found.Converted && index.entry(name) == entry:
			delete(committed, name)
		case found.Kind() == checkpoint.File && sameMode && !strings.Contains(name, "\n"):
			names = append(names, name)
			questions.WriteString("./" + dir.Relative(name) + "\n")
		}
	}
	if len(names) == 0 {
		return
	}
	// Of a file that has been touched since it was staged, only the filter can tell.
	answers, _ := dir.Feed(ctx, questions.String(), "hash-object", "--stdin-paths") // else it counts as changed
	for i, id := range strings.Fields(answers) {
		if id == committed[names[i]].ID {
			delete(committed, names[i])
		}
	}
}

// whyNoCommit says why a repository's committed files cannot be put back, and what to do about it.
func whyNoCommit(ctx context.Context, r repo) string {
	const outcome = ", so only the files that were uncommitted then can be put back"
	dir := string(r.Dir)
	if git.IsTop(dir) {
		return fmt.Sprintf("git no longer has commit %.12s there", r.Head) + outcome
	}
	first := "Bring it back first"
	if command := submoduleCommand(ctx, dir); command != "" {
		first = "Run `" + command + "` first"
	}
	return "the repository is not there" + outcome + ". " + first + ", and then restore: a later checkout overwrites them"
}

// submoduleCommand checks a folder out again, if it is a submodule. It is for the top of the repository around that.
func submoduleCommand(ctx context.Context, dir string) string {
	outer, ok := git.Containing(path.Dir(dir))
	if !ok {
		return ""
	}
	word := shellword.Path(outer.Relative(dir))
	update := "git submodule update --init " + word
	index, _ := outer.ReadIndex(ctx) // then it is not found there
	if at, ok := index.Find(outer.Relative(dir)); ok && index.Records[at].IsSubmodule() {
		return update
	}
	if tree, _ := outer.Tree(ctx, "HEAD", dir); tree[dir].Mode == git.ModeSubmodule {
		return "git checkout HEAD -- .gitmodules " + word + " && " + update
	}
	return ""
}
