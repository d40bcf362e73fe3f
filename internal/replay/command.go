package replay

import (
	"slices"
	"strings"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shell"
)

// command is an act that is no edit tool or Read, with what its text says it does.
type command struct {
	*Act
	effects *shell.Effects
	repo    *repository
	// orphaned is set if it staged files, and some of the repository's Orphans date from it.
	orphaned bool
	// heads counts the reflog's entries that it made.
	heads int
	// printed and patched read its result, once.
	printed func() *printed
	patched func() map[string]bool
	// exited is set if it failed with a result, and reads from that, once, whether it has an exit code.
	exited func() bool
}

func (c *command) opaque() bool { return len(c.effects.Opaque) > 0 }

// succeeded reports whether every part of the command is known to have.
func (c *command) succeeded() bool { return !c.Failed && c.effects.Strict && c.Until.IsZero() }

// ran reports whether the part that makes a change is known to have run and succeeded, even if it found
// nothing to do, as `rm -f` may.
func (c *command) ran(change *shell.Change) bool {
	return c.succeeded() && !change.Guess
}

// idle reports whether the command neither changed nor showed anything, as most do.
func (c *command) idle() bool {
	e := c.effects
	return e.ReadOnly() && len(e.Changes)+len(e.External) == 0 && e.Printed == nil && c.Diff == nil
}

// analyze reads each distinct command line once. It leaves out the commands that are idle.
func (r *replay) analyze(acts []*Act) map[*Act]*command {
	type line struct{ tool, text, folder string }
	commands, effects := map[*Act]*command{}, map[line]*shell.Effects{}
	var lines []line
	var all []*command
	for _, act := range acts {
		if act.Path != "" {
			continue
		}
		key := line{act.Tool, act.Command, act.Folder}
		if effects[key] == nil {
			effects[key], lines = new(shell.Effects), append(lines, key)
		}
		all = append(all, &command{Act: act, effects: effects[key], repo: r.repoOf(r.locate(act.Folder))})
	}
	top := func(folder string) string {
		if repo := r.repoOf(r.Disk.Locate(folder)); repo != nil {
			return repo.Dir
		}
		return folder
	}
	parallel.Each(len(lines), func(i int) {
		if l := lines[i]; (l.tool == "Bash" || l.tool == "Monitor") && l.text != "" {
			*effects[l] = shell.Analyze(l.text, shell.Setting{Folder: l.folder, Home: r.Home, Top: top})
		} else {
			*effects[l] = shell.Effects{Opaque: []string{l.tool}}
		}
	})
	for _, c := range slices.DeleteFunc(all, (*command).idle) {
		commands[c.Act] = c
		if c.Failed && c.Record != nil {
			c.exited = sync.OnceValue(func() bool { return strings.HasPrefix(c.result().Text, "Exit code ") })
		}
		if !c.effects.ReadOnly() || c.Diff != nil {
			r.commands = append(r.commands, c)
		}
		if c.opaque() {
			r.blind = append(r.blind, c)
		}
		if !c.Until.IsZero() && !c.effects.ReadOnly() {
			r.background = append(r.background, c)
		}
		if c.effects.Background && !c.effects.ReadOnly() && c.By != history.User {
			r.detached = append(r.detached, c)
		}
	}
	return commands
}

// run replays a command.
func (r *replay) run(c *command) {
	for _, text := range c.effects.External {
		r.notes = append(r.notes, note{cause: &c.Cause, text: text + ", which no restore of files undoes"})
	}
	if c.opaque() {
		r.notes = append(r.notes, note{cause: &c.Cause})
	}
	for i := range c.effects.Changes {
		r.print(c, i)
		// What only another shell or system would copy is not taken to have been.
		if change := &c.effects.Changes[i]; !change.Stray && (!change.Guess || change.From == "") {
			r.change(c, change)
		}
	}
	r.print(c, len(c.effects.Changes))
	if c.Diff != nil {
		r.addDiff(c)
	}
}

// print adds what a command printed, if that came after some number of its changes.
func (r *replay) print(c *command, after int) {
	switch p := c.effects.Printed; {
	case p == nil || p.After != after || !c.Until.IsZero() || c.Record == nil || c.Failed:
	case p.Kind == shell.File:
		r.addClue(r.resolve(p.Path, true), clue{kind: printedClue, record: c.Record, entire: p.Lines == 0})
	case c.repo != nil && c.repo.Failure == nil:
		c.printed = sync.OnceValue(func() *printed { return r.readPrinted(c) })
		r.addSweep(c.repo.Dir, c, nil)
	}
}

func (r *replay) addSweep(folder string, c *command, change *shell.Change) sweep {
	r.order++
	s := sweep{command: c, order: r.order, change: change}
	r.sweeps[folder] = append(r.sweeps[folder], s)
	return s
}

// stepOf is the step of a change, less what it does.
func (c *command) stepOf(change *shell.Change) step {
	sure := c.succeeded() && !change.Maybe && !change.Guess && !change.Careful
	return step{cause: &c.Cause, act: c.Act, sure: sure, doubtful: c.Failed || change.Guess}
}

func (r *replay) change(c *command, change *shell.Change) {
	name, exact := change.Path.Literal()
	switch {
	case change.Kind == shell.Preserve && change.In != shell.Commit && len(c.effects.Git) > 0, change.Source != 0:
		r.addGitSweep(c, change)
	case change.Kind >= shell.Chmod:
	case change.From != "":
		r.transferAll(c, change)
	case change.Kind == shell.Remove:
		r.remove(c, change)
	case !exact || change.Tree:
		if !change.Careful {
			r.addPatternSweep(c, change)
		}
	case change.Kind == shell.Touch:
		r.touch(c, change, r.resolve(name, true))
	default:
		r.write(c, change, r.resolve(name, change.Kind != shell.Replace && change.Kind != shell.Edit))
	}
}

// addPatternSweep adds a change to whatever matches, with its links resolved as far as its first wildcard.
func (r *replay) addPatternSweep(c *command, change *shell.Change) sweep {
	_, exact := change.Path.Literal()
	given := change.Path.Root()
	root, real := r.resolve(given, !exact || change.Kind != shell.Remove), *change
	if rest, ok := strings.CutPrefix(string(change.Path), string(shell.Exactly(given))); ok {
		real.Path = shell.Exactly(root) + shell.Pattern(rest)
	}
	return r.addSweep(root, c, &real)
}

// swept is what a sweep comes to for one path.
func (r *replay) swept(s sweep, name string) []event {
	var events []event
	switch change := s.change; {
	case change == nil:
		events = s.printed().events(s.repo, name)
	case s.except[name] || !change.Path.Covers(name, change.Tree):
	case change.Kind == shell.Preserve || change.Source != 0:
		events = r.sweptByGit(s, name)
	case change.Files != 0 && !r.isOfClass(s, name):
	default:
		one := s.stepOf(change)
		if _, exact := change.Path.Literal(); change.Kind == shell.Remove {
			// `rm -rf` may find nothing to remove, but leaves nothing either way.
			one.kind, one.sure = setStep, exact && change.Files == 0 && s.ran(change) && !change.Careful
			one.byGit = change.Files != 0 && len(s.effects.Git) > 0
			one.doubtful = one.doubtful || change.Files&shell.Tracked == 0 && change.Files != 0 && r.mayBeStaged(s, name)
		} else if change.Substitution != nil {
			one.kind, one.edit, one.sure = substituteStep, Replacement(*change.Substitution), false
		} else {
			one.sure = false
		}
		events = []event{{step: &one}}
		if s.addsWorktree() { // which git does only where there is nothing
			events = slices.Insert(events, 0, event{sighting: &Sighting{Source: history.InTranscript}})
		}
	}
	for i := range events {
		if events[i].step != nil {
			events[i].step.swept = true
		}
		if events[i].at == 0 {
			events[i].at, events[i].order = s.End.UnixNano(), s.order
		}
	}
	return events
}

func (c *command) addsWorktree() bool {
	e := c.effects
	alone := len(e.Git) == 1 && len(e.Changes) == 1 && !e.Changes[0].Guess && !c.opaque()
	return alone && c.succeeded() && strings.HasPrefix(e.Git[0], "worktree add ")
}

// touch is `touch`, or `mkdir`, which the analysis does not tell apart.
func (r *replay) touch(c *command, change *shell.Change, name string) {
	if !r.heardOf(name) && r.stat(name).Kind != checkpoint.File || !strings.Contains(c.Command, "touch") {
		r.made[name], r.gone[name] = true, false
		return
	}
	one := c.stepOf(change)
	one.kind, one.makes, one.inPlace = appendStep, true, true
	r.addStep(name, one)
}

func (r *replay) write(c *command, change *shell.Change, name string) {
	one := c.stepOf(change)
	one.makes, one.inPlace = change.Kind != shell.Edit, change.Kind == shell.Write || change.Kind == shell.Append
	switch {
	case change.Text != nil && change.Kind == shell.Append:
		one.kind, one.text = appendStep, *change.Text
	case change.Text != nil:
		one.kind, one.file = setStep, history.File{Kind: checkpoint.File, Content: history.Bytes([]byte(*change.Text))}
	case change.Substitution != nil:
		one.kind, one.edit = substituteStep, Replacement(*change.Substitution)
	}
	if change.Kind == shell.Edit && one.sure {
		r.addClue(name, clue{kind: existsClue})
	}
	if !one.inPlace && r.target(name) != "" { // the link itself is replaced, by what it led to and then some
		one.kind = unknownStep
	}
	r.put(name, one)
}

// put adds a step to a path, and if it writes into the file, to that file's other names.
func (r *replay) put(name string, one step) {
	r.addStep(name, one)
	if !one.inPlace {
		r.unlink(name)
		return
	}
	one.sure = false // the link may have been broken unseen
	for _, twin := range r.twins[name] {
		if one.transfer != nil {
			one.kind, one.transfer = unknownStep, nil
		}
		r.addStep(twin, one)
	}
}

func (r *replay) remove(c *command, change *shell.Change) {
	given, exact := change.Path.Literal()
	name := r.resolve(change.Path.Root(), !exact)
	if exact && change.Files == 0 && (r.target(name) != "" || !r.isFolder(name) || !change.Tree && r.isFile(name)) {
		one := c.stepOf(change)
		heardOf := r.heardOf(name)
		if one.sure && (heardOf || !change.Tree) {
			r.addClue(name, clue{kind: existsClue})
		}
		if !heardOf && (change.Tree || !one.sure) && r.target(name) == "" && r.committedAt(name).Kind == checkpoint.Absent {
			r.noteRemoval(c, change, given)
			return
		}
		one.kind, one.sure = setStep, c.ran(change) && !change.Careful
		r.put(name, one)
		return
	}
	if !change.Tree && exact && change.Files == 0 { // `rm` and `rmdir` leave a folder with files in it
		return
	}
	r.addPatternSweep(c, change)
	if exact && change.Files == 0 && !c.Failed {
		r.gone[name] = true
	}
	if change.Files != shell.Tracked {
		r.noteRemoval(c, change, given)
	}
	for link, target := range r.targets {
		if target != "" && change.Files == 0 && exact && pathname.Within(name, link) {
			r.unlink(link)
		}
	}
}

func (r *replay) noteRemoval(c *command, change *shell.Change, name string) {
	// Claude Code's own list has all that went, but for what git ignores.
	if listed := c.Diff != nil && change.Files == shell.Untracked; !change.Careful && !listed && !c.Failed {
		text := "if " + r.placeName(name) + " had other files that git did not track, they went too, and there is no record of them"
		r.notes = append(r.notes, note{&c.Cause, text, name})
	}
}

func (r *replay) placeName(name string) string {
	if name == r.Project {
		return "the project"
	}
	return pathname.Relative(r.Project, name)
}
