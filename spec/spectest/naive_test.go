package spectest_test

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

// naive is a second model of the newest Claude Code, written from the rules'
// sentences. It shares only names with the first: it mutates, keeps whole
// texts, and searches instead of indexing. Setting fault makes it break that
// one rule.
type naive struct {
	fault restore.Rule
	disk  naiveDisk
	sdk   bool
	cap   int
	clock int // in steps
	day   int

	settings   map[string]map[string]string
	keepDays   map[string]int
	permission string

	*transcript
	kept           []*snapshot
	shown, context []int
	turn           int
	stopped        bool
}

type transcript struct {
	prompts                       []*prompt
	snapshots                     []*snapshot
	saved                         []int
	backups                       map[*inode]bool // whether each is now a link
	startDay, savedDay, backupDay int
}

type prompt struct {
	text, permission string
	untracked        bool
}

type snapshot struct {
	prompt  int
	entries []entry
}

type entry struct {
	path, folder           string
	backup                 *inode
	first, failed, bySkill bool
}

func newNaive(fault restore.Rule) *naive {
	n := &naive{fault: fault, disk: naiveDisk{}, cap: 100, transcript: &transcript{backups: map[*inode]bool{}}, keepDays: map[string]int{},
		settings: map[string]map[string]string{"checkpointing": {}, "disable-variable": {}, "sdk-variable": {"environment": "on"}}}
	n.disk.mkdir(spec.Project)
	return n
}

// obeys is false for the planted fault.
func (n *naive) obeys(rule restore.Rule) bool { return n.fault != rule }

func (n *naive) Close() error { return nil }

func (n *naive) Do(step spec.Step) (seen spectest.Seen, _ error) {
	n.clock += 10
	switch step.Verb {
	case spec.SDK:
		n.sdk = true
	case spec.Cap:
		n.cap = step.Number
	case spec.File:
		n.disk.write(spec.Absolute(step.Path), step.Content(), n.clock)
	case spec.Prompt, spec.Slash, spec.Idle:
		for range max(step.Number, 1) {
			n.turn = n.say(step.Text, step.Verb != spec.Slash || n.obeys(restore.EveryPrompt))
		}
	case spec.Message:
		n.say(step.Text, !n.obeys(restore.NotMidTurn))
	case spec.Edit, spec.Sed, spec.Bash:
		n.change(step)
	case spec.Bang:
		if n.turn = 0; !n.obeys("checkpoint.after-bang") {
			n.say(step.CommandLine(), true)
		}
		if n.shell(step); n.obeys("checkpoint.after-bang") {
			n.say(step.CommandLine(), true)
		}
	case spec.Rewind:
		seen = n.rewind(step.Number, step.Words[0])
	case spec.Set:
		n.settings[step.Words[1]][step.Words[0]] = step.Words[2]
	case spec.KeepDays:
		n.keepDays[step.Words[0]] = step.Number
	case spec.Permission:
		n.permission = step.Text
	case spec.Wait:
		n.day += step.Number
	case spec.LoseBackup, spec.LinkBackup:
		for _, e := range n.targets(step.Number) {
			if e.path == spec.Absolute(step.Path) {
				if n.backups[e.backup] = true; step.Verb == spec.LoseBackup {
					delete(n.backups, e.backup)
				}
			}
		}
	default:
		n.manage(step.Verb)
	}
	seen.Tree, seen.Backups = n.disk.tree(), len(n.backups)
	return seen, nil
}

// manage is the steps of the process and the session.
func (n *naive) manage(verb spec.Verb) {
	switch verb {
	case spec.End:
		n.turn = 0
	case spec.Compact:
		if n.turn, n.context, n.saved, n.savedDay = 0, nil, nil, n.day; !n.sdk {
			n.say("/compact", true)
		}
	case spec.Exit, spec.Resume:
		n.reload()
		if n.stopped = verb == spec.Exit; !n.stopped && !n.on() {
			n.kept = nil
		}
	case spec.Fork:
		n.manage(spec.Resume)
		maps.DeleteFunc(n.backups, func(_ *inode, linked bool) bool { return linked })
		n.snapshots, n.stopped, n.savedDay, n.backupDay = nil, false, n.day, n.day
		for _, s := range n.kept {
			if !slices.ContainsFunc(s.entries, func(e entry) bool { return e.backup != nil && !n.has(e.backup) }) {
				n.snapshots = append(n.snapshots, s)
			}
		}
		if !n.obeys("session.fork-copies") {
			n.backups = map[*inode]bool{}
		}
	case spec.Clear:
		n.transcript, n.shown, n.context, n.turn = &transcript{backups: map[*inode]bool{}, savedDay: n.day}, nil, nil, 0
		if n.obeys("session.clear-forgets") {
			n.kept = nil
		}
		if !n.sdk {
			n.say("/clear", true)
		}
	case spec.Sweep:
		days, since := cmp.Or(strongest(n, n.keepDays), 30), n.backupDay
		if !n.obeys("retention.sweeps-backups") {
			since = n.startDay
		}
		if n.day-since >= days {
			clear(n.backups)
		}
		if n.day-n.savedDay >= days {
			n.snapshots, n.saved = nil, nil
		}
		if n.stopped {
			n.reload()
		}
	default:
	}
}

func strongest[T comparable](n *naive, byScope map[string]T) (value T) {
	scopes := []string{"managed", "flag", "local", "project", "user", "environment"}
	if !n.obeys("settings.precedence") {
		slices.Reverse(scopes)
	}
	for _, scope := range scopes {
		value = cmp.Or(value, byScope[scope])
	}
	return value
}

func (n *naive) on() bool {
	setting := strongest(n, n.settings["checkpointing"])
	switch {
	case strongest(n, n.settings["disable-variable"]) == "on" && n.obeys(restore.SwitchedOff):
		return false
	case n.sdk && n.obeys("settings.sdk-opt-in"):
		return strongest(n, n.settings["sdk-variable"]) == "on" && n.settings["checkpointing"]["managed"] != "off"
	}
	return setting != "off"
}

func (n *naive) has(backup *inode) bool {
	_, ok := n.backups[backup]
	return ok
}

func (n *naive) say(text string, checkpointed bool) int {
	n.prompts = append(n.prompts, &prompt{text: text, permission: n.permission})
	number := len(n.prompts)
	n.shown, n.context = append(slices.Clone(n.shown), number), append(slices.Clone(n.context), number)
	n.saved, n.savedDay = n.context, n.day
	if !checkpointed || !n.on() {
		return number
	}
	next := &snapshot{prompt: number}
	for _, e := range n.dropped() {
		if e = n.backUp(entry{path: e.path}); !e.failed {
			next.entries = append(next.entries, e)
		}
	}
	for _, e := range n.tracked() {
		next.entries = append(next.entries, n.backUp(e))
	}
	n.snapshots, n.kept = append(n.snapshots, next), append(n.kept, next)
	for limit := n.cap + map[bool]int{false: 1}[n.obeys(restore.Capped)]; len(n.kept) > limit; n.kept = n.kept[1:] {
		for _, e := range n.kept[0].entries {
			named := slices.ContainsFunc(n.kept[1:], func(s *snapshot) bool {
				return slices.ContainsFunc(s.entries, func(other entry) bool { return other.backup == e.backup })
			})
			if !named && (!e.first || !n.obeys("cap.collects-backups")) {
				delete(n.backups, e.backup)
			}
		}
	}
	return number
}

func (n *naive) tracked() []entry {
	if len(n.kept) == 0 {
		return nil
	}
	return n.kept[len(n.kept)-1].entries
}

// dropped has an entry for each path that only older snapshots have.
func (n *naive) dropped() (dropped []entry) {
	for _, s := range n.kept {
		for _, e := range s.entries {
			if !slices.ContainsFunc(slices.Concat(dropped, n.tracked()), e.samePath) {
				dropped = append(dropped, e)
			}
		}
	}
	return dropped
}

func (e entry) samePath(other entry) bool { return e.path == other.path }

func (n *naive) unchanged(file, backup *inode, trustDate bool) bool {
	return file.isFile() && n.has(backup) && file.mode == backup.mode && len(file.text) == len(backup.text) &&
		(trustDate && file.time < backup.time || file.text == backup.text && !n.backups[backup])
}

func (n *naive) backUp(last entry) entry {
	found, folder := n.disk.stat(last.path), n.disk.stat(path.Dir(last.path))
	if !n.obeys("backup.reads-through-links") {
		found = n.disk.lstat(last.path)
	}
	last.bySkill = false
	last.failed = found.broken || folder.dangling || found.node != nil && !found.node.isFile()
	if last.failed || n.unchanged(found.node, last.backup, n.obeys("backup.reuses-unchanged")) ||
		!n.obeys("tracking.by-path") && last.backup != nil && found.node == nil {
		return last
	}
	next := entry{path: last.path, folder: folder.real}
	if found.node != nil {
		next.backup = &inode{text: found.node.text, mode: found.node.mode, time: n.clock + 5}
		n.backups[next.backup], n.backupDay = false, n.day
	}
	return next
}

func (n *naive) shell(step spec.Step) {
	for _, command := range step.Commands {
		n.disk.run(command, n.clock)
	}
}

func (n *naive) change(step spec.Step) {
	name := spec.Absolute(step.Path)
	skill := step.By == checkpoint.Skill || step.By == checkpoint.BackgroundSkill && n.sdk
	tracks := step.By == checkpoint.Main || skill && n.obeys("tracking.foreground-skills") || step.By == checkpoint.Agent && !n.obeys(restore.IgnoresUntracked)
	if n.turn > 0 && step.By != checkpoint.Hand && step.By != checkpoint.OtherSession && (!tracks || step.Verb != spec.Edit) {
		n.prompts[n.turn-1].untracked = n.obeys("menu.rows")
	}
	if n.shell(step); step.Verb == spec.Sed {
		n.disk.write(name, step.Content(), n.clock)
	}
	own, led := n.disk.lstat(name), n.disk.stat(name)
	switch {
	case step.Verb != spec.Edit, led.broken, led.node != nil && !led.node.isFile(), own.dangling:
		return
	case own.node != nil && own.node.target != "" && n.obeys("edit.refuses-symlink"), own.real != name && !n.obeys("edit.follows-linked-folder"):
		return
	}
	if tracks && n.on() && len(n.kept) > 0 && (n.obeys("tracking.first-edit") || path.Dir(name) != "/home/dev/elsewhere") &&
		!slices.ContainsFunc(n.tracked(), func(e entry) bool { return e.path == name }) {
		first, latest := n.backUp(entry{path: name}), n.kept[len(n.kept)-1]
		first.first, first.bySkill = true, skill
		latest.entries = append(slices.Clone(latest.entries), first)
	}
	next := &inode{text: step.Content(), mode: 0o644, time: n.clock + 6}
	if own.node.isFile() {
		next.mode = own.node.mode
	}
	if !n.obeys("edit.replaces-file") {
		n.disk.write(name, next.text, next.time)
	} else if n.disk.mkdir(path.Dir(name)) && !n.disk.place(own.real, next) && !n.disk.hardLinked(own.node) && n.obeys("edit.falls-back-in-place") {
		n.disk.write(name, next.text, next.time)
	}
}

func (n *naive) reload() {
	n.shown, n.context, n.turn, n.kept = n.saved, n.saved, 0, nil
	var firsts []entry // made off the branch, since the last snapshot on it
	bridge := func(next []entry) {
		made := &snapshot{entries: slices.Clone(n.tracked())}
		for _, first := range firsts {
			has := func(e entry) bool { return e.path == first.path }
			if slices.ContainsFunc(made.entries, has) {
				continue
			}
			if at := slices.IndexFunc(next, has); at < 0 || next[at].first && (first.backup == nil || next[at].backup != first.backup) {
				n.kept = slices.DeleteFunc(n.kept, func(s *snapshot) bool { return s.prompt == 0 })
				return
			}
			first.bySkill = false
			made.entries = append(made.entries, first)
		}
		if len(n.kept) > 0 && len(made.entries) > len(n.tracked()) && n.obeys("resume.keeps-first-backups") {
			n.kept = append(n.kept, made)
		}
	}
	for _, s := range n.snapshots {
		onBranch := slices.Contains(n.saved, s.prompt) || !n.obeys(restore.CurrentBranch)
		if onBranch {
			bridge(s.entries)
			firsts = nil
			n.kept = append(n.kept, &snapshot{s.prompt, slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return e.bySkill })})
		}
		for _, e := range s.entries {
			if e.first && (!onBranch || e.bySkill) {
				firsts = append(firsts, e)
			}
		}
	}
	bridge(nil)
	var all []entry
	for _, s := range n.kept {
		all = append(all, s.entries...)
	}
	for _, a := range all {
		if slices.ContainsFunc(all, func(b entry) bool {
			return a.path != b.path && a.folder == b.folder && path.Base(a.path) == path.Base(b.path)
		}) {
			n.kept = slices.DeleteFunc(n.kept, func(s *snapshot) bool { return s.prompt == 0 })
		}
	}
	if all = nil; len(n.kept) > 0 {
		for _, s := range n.kept {
			all = append(all, s.entries...)
		}
		met := func(e entry) int {
			return slices.IndexFunc(all, func(other entry) bool { return other.path == e.path })
		}
		slices.SortFunc(n.tracked(), func(a, b entry) int { return met(a) - met(b) })
	}
	n.kept, n.backups = n.kept[max(len(n.kept)-n.cap, 0):], maps.Clone(n.backups)
}
