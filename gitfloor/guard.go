package gitfloor

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/guard"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/shell"
	"github.com/prewind/prewind/internal/workplace"
)

// Command is a shell command that is about to run.
type Command struct {
	Text   string
	Folder string
	Home   string // for `~`; may be empty
	// Foreign marks a command that is not for bash or zsh, such as PowerShell's, and so opaque.
	Foreign bool
}

// Mode is what Guard does about a command that would lose work.
type Mode string

// The modes.
const (
	Save  Mode = "save"  // save the work, and let the command run
	Block Mode = "block" // report the work as Lost
)

// Decision is what Guard made of a command. With nothing in Lost or Doomed, the
// command can run.
type Decision struct {
	// Lost is the uncommitted work that the command would destroy: paths, and
	// refs in words. It is only looked for when blocking.
	Lost []string `json:"lost"`
	// Committable are those paths in Lost that are in a repository, and that git does not ignore.
	Committable []string `json:"committable"`
	// Unsaved is what could not be saved, wherever the command might reach.
	Unsaved []history.Problem `json:"unsaved"`
	// Doomed is the part of Unsaved that the command itself names, and will destroy.
	Doomed []history.Problem `json:"doomed"`
	// State is what was saved, if anything had to be.
	State *State `json:"state,omitzero"`
}

// Guard saves whatever a command could destroy that git cannot give back. With
// Block, it first looks for work that the command would lose, and saves nothing
// if it finds some. For a read-only command it touches neither git nor the disk.
//
// The label's Project may be any folder in it, and is by default the command's.
func (s Store) Guard(ctx context.Context, label Label, command Command, mode Mode) (decision Decision) {
	command.Folder = host.Absolute(command.Folder)
	effects := shell.Effects{Opaque: []string{"another shell"}}
	if !command.Foreign {
		effects = shell.Analyze(command.Text, shell.Setting{Folder: command.Folder, Home: command.Home, Top: repoTop})
	}
	if effects.ReadOnly() {
		return decision
	}
	o, wide := s.open(), workplace.FindWide()
	projects := workplace.Projects(cmp.Or(label.Project, command.Folder), command.Folder)
	label.Project, label.Occasion = projects[0], cmp.Or(label.Occasion, BeforeCommand)
	if label.Occasion == BeforeCommand && label.Note == "" {
		label.Note = command.Text
	}
	stakes := guard.Assess(ctx, effects, guard.Setting{Project: label.Project, Store: o.dir, TooWide: wide.Has})
	if mode == Block {
		scanner := o.scanner(label.Project)
		scanner.Names = stakes.Names
		decision.Lost, decision.Committable = stakes.Losses(ctx, scanner)
		if len(decision.Lost) > 0 {
			return decision
		}
	}
	r := request{roots: stakes.Roots, names: stakes.Names, folders: stakes.Folders, threats: stakes.Threats}
	r.changes = stakes.Changes
	for _, project := range projects {
		if stakes.Whole && !wide.Has(project) {
			r.addProject(project)
		}
	}
	decision.Unsaved, decision.Doomed = slices.Clone(stakes.Beyond), slices.Clone(stakes.Beyond)
	if len(r.threats)+len(r.folders) == 0 && !slices.ContainsFunc(r.roots, mayHoldSomething) {
		return decision
	}
	saved, err := o.save(ctx, label, r)
	if err != nil {
		failure := history.Problem{Path: cmp.Or(stakes.Destroyed(), label.Project), Reason: "saving failed: " + err.Error()}
		decision.Unsaved = append(decision.Unsaved, failure)
		if stakes.Destroyed() != "" {
			decision.Doomed = append(decision.Doomed, failure)
		}
		return decision
	}
	decision.State, decision.Unsaved = &saved.State, append(decision.Unsaved, saved.Unsaved...)
	decision.Unsaved = append(decision.Unsaved, saved.pastBudget(stakes)...)
	decision.Doomed = append(decision.Doomed, saved.doomed(stakes)...)
	if len(decision.Doomed) == 0 && s.grown() >= swollen {
		_, _ = s.PruneIfDue(ctx) // the one at the turn's end reports any trouble
	}
	return decision
}

// swollen is how much may be added to the store within one turn before it is pruned.
const swollen = 1 << 30

// doomed lists, one by one, the refs, folders and files that were not saved and that a command destroys.
func (saved outcome) doomed(stakes guard.Stakes) (doomed []history.Problem) {
	for _, problem := range saved.Unsaved {
		isRef := slices.ContainsFunc(stakes.Threats, func(t guard.Threat) bool { return refPath(t) == problem.Path })
		if isRef || saved.tree.Skipped[problem.Path].Failure != "" && stakes.Destroys(problem.Path, scan.File{}) {
			doomed = append(doomed, problem)
		}
	}
	for _, c := range saved.candidates {
		if c.leftOut != nil && c.leftOut.Reason != "" && stakes.Destroys(c.path, c.File) {
			doomed = append(doomed, history.Problem{Path: c.path, Reason: c.leftOut.Reason})
		}
	}
	return doomed
}

// pastBudget lists the build output that a command destroys, and for which there was no room.
// That is worth a warning, but no question: most of it can be built again.
func (saved outcome) pastBudget(stakes guard.Stakes) (problems []history.Problem) {
	byTop := map[string][]string{}
	for _, c := range saved.candidates {
		if c.leftOut != nil && c.leftOut.Kind == overBudget && stakes.Destroys(c.path, c.File) {
			byTop[c.top] = append(byTop[c.top], c.path)
		}
	}
	for name, skip := range saved.tree.Skipped {
		if skip.Kind == scan.Output && stakes.Destroys(name, scan.File{Class: scan.Ignored}) {
			top := cmp.Or(untrackedTop(saved.tree, path.Dir(name), map[string]string{}), name)
			byTop[top] = append(byTop[top], name)
		}
	}
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		problem := history.Problem{Path: top, Reason: "part of " + kindWords[overBudget]}
		if len(byTop[top]) == 1 {
			problem = history.Problem{Path: byTop[top][0], Reason: kindWords[overBudget]}
		}
		problems = append(problems, problem)
	}
	return problems
}

func mayHoldSomething(root scan.Root) bool {
	stat, err := host.StatOf(root.Path)
	return stat.Exists || err != nil
}

// repoTop is the top of the working tree around a folder, or else the folder.
func repoTop(folder string) string {
	repo, _ := git.Containing(host.OnDisk(folder))
	return cmp.Or(repo.Dir, folder)
}
