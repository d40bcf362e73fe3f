package spectest_test

import (
	"fmt"
	"path"
	"slices"

	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec/spectest"
)

func (n *naive) place(prompt int) int {
	if !n.on() {
		return -1
	}
	return slices.IndexFunc(n.kept, func(s *snapshot) bool { return s.prompt == prompt })
}

func (n *naive) targets(prompt int) (targets []entry) {
	at := slices.IndexFunc(n.kept, func(s *snapshot) bool { return s.prompt == prompt })
	for _, tracked := range slices.Concat(n.dropped(), n.tracked()) {
		var earlier []entry
		for _, s := range n.kept[:max(at, 0)] {
			earlier = append(earlier, s.entries...)
		}
		first := slices.IndexFunc(earlier, func(e entry) bool { return e.first && e.samePath(tracked) })
		before := first >= 0
		if before && earlier[first].backup == nil && !slices.ContainsFunc(n.kept[at].entries, tracked.samePath) {
			targets = append(targets, earlier[first])
			continue
		}
		for i := at; i >= 0 && i < len(n.kept); i++ {
			found := slices.IndexFunc(n.kept[i].entries, func(e entry) bool {
				return e.path == tracked.path && (i == at || before || e.first && n.obeys(restore.UsesFirstBackup))
			})
			if found >= 0 {
				targets = append(targets, n.kept[i].entries[found])
				break
			}
		}
	}
	return targets
}

func incomplete(targets []entry) bool {
	return slices.ContainsFunc(targets, func(e entry) bool { return e.failed })
}

func (n *naive) refuses(e entry) bool {
	own, folder := n.disk.lstat(e.path), n.disk.stat(path.Dir(e.path))
	return e.failed && n.obeys(restore.SkipsFailedBackup) || own.broken || folder.dangling ||
		own.node != nil && (!own.node.isFile() || n.disk.hardLinked(own.node)) && n.obeys(restore.SkipsLinks) ||
		folder.real != e.folder && n.obeys(restore.SkipsMovedFolder)
}

func (n *naive) restoreCode(prompt int) (restore.Status, int) {
	if n.place(prompt) < 0 {
		return restore.NoCheckpoint, 0
	}
	var skipped, failed, done int
	targets := n.targets(prompt)
	for _, e := range targets {
		file := n.disk.stat(e.path).node
		switch {
		case e.backup == nil && !e.failed:
		case n.refuses(e):
			skipped++
		case e.backup == nil, n.unchanged(file, e.backup, n.obeys(restore.MissesOlder)):
		case n.backups[e.backup] && n.obeys(restore.SkipsLinkedBackup):
			skipped++
		case !n.has(e.backup) && n.obeys(restore.FailsMissingBackup), n.disk.stat(path.Dir(e.path)).node == nil && !n.obeys("restore.makes-folders"):
			failed++
		default:
			if file != nil && !n.obeys(restore.FailsUnwritable) {
				file.mode |= 0o200
			}
			if file = n.disk.write(e.path, e.backup.text, n.clock); file == nil {
				failed++
			} else if done++; n.obeys(restore.RevertsTracked) {
				file.mode = e.backup.mode
			}
		}
	}
	held := failed > 0 && n.obeys(restore.KeepsCreated)
	for _, e := range targets {
		switch own := n.disk.lstat(e.path); {
		case e.backup != nil || e.failed:
		case n.refuses(e), own.node != nil && incomplete(targets):
			skipped++
		case own.node == nil || held || !n.obeys(restore.DeletesCreated):
		case n.disk.place(own.real, nil):
			done++
		default:
			failed++
		}
	}
	if !n.obeys("restore.goes-forward") {
		n.kept = n.kept[:n.place(prompt)+1]
	}
	if failed > 0 && done == 0 && n.obeys("restore.reports-nothing-restored") {
		return restore.NothingRestored, 0
	}
	return restore.OK, skipped
}

// preview is the paths whose text a restore would change.
func (n *naive) preview(prompt int) (paths []string) {
	targets := n.targets(prompt)
	for _, e := range targets {
		file, now, then := n.disk.stat(e.path).node, "", ""
		if file.isFile() {
			now = file.text
		}
		if n.has(e.backup) && !n.backups[e.backup] {
			then = e.backup.text
		}
		if !e.failed && (e.backup != nil && now != then || e.backup == nil && file != nil && !incomplete(targets)) {
			paths = append(paths, e.path)
		}
	}
	return paths
}

func (n *naive) label(row int) string {
	prompt := n.shown[row]
	if n.place(prompt) < 0 {
		return "No code restore"
	}
	changed := n.preview(prompt)
	if next := slices.IndexFunc(n.shown[row+1:], func(p int) bool { return n.place(p) >= 0 }); next >= 0 {
		changed = nil
		for _, a := range n.targets(prompt) {
			for _, b := range n.targets(n.shown[row+1+next]) {
				plain := n.has(a.backup) && n.has(b.backup) && !n.backups[a.backup] && !n.backups[b.backup]
				if a.path == b.path && a.backup != b.backup && (!plain || a.backup.text != b.backup.text) {
					changed = append(changed, a.path)
				}
			}
		}
	}
	switch {
	case len(changed) == 1:
		return path.Base(changed[0])
	case len(changed) > 1:
		return fmt.Sprint(len(changed), " files changed")
	case n.prompts[prompt-1].untracked:
		return "Code changes unknown"
	}
	return "No code changes"
}

func (n *naive) rewind(number int, action string) (seen spectest.Seen) {
	if n.turn = 0; n.sdk && action == "conversation" {
		n.reload()
	} else if !n.sdk {
		for row, prompt := range n.shown {
			seen.Rows = append(seen.Rows, fmt.Sprint(prompt, " ", n.label(row)))
		}
		if n.on() {
			seen.Actions = []restore.Action{restore.Conversation, restore.SummarizeFrom, restore.SummarizeUpTo, restore.NeverMind}
		}
		if n.place(number) >= 0 && (len(n.preview(number)) > 0 || !n.obeys("menu.code-actions")) {
			seen.Actions = slices.Insert(slices.Insert(seen.Actions, 1, restore.Code), 0, restore.CodeAndConversation)
		}
	}
	if action == "code" || action == "both" {
		seen.Status, seen.Skipped = n.restoreCode(number)
	}
	keep := func(prompts []int, earlier bool) []int {
		return slices.DeleteFunc(slices.Clone(prompts), func(p int) bool { return (p < number) != earlier })
	}
	switch prompt := n.prompts[number-1]; action {
	case "conversation", "both", "summarize-from":
		if n.shown, n.context = keep(n.shown, true), keep(n.context, true); n.obeys("conversation.returns-prompt") {
			seen.Input = prompt.text
		}
		if action == "summarize-from" || !n.obeys("conversation.saved-by-next-prompt") {
			n.saved, n.savedDay = n.context, n.day
		}
		if action != "summarize-from" && prompt.permission != "" && n.obeys("conversation.restores-permission-mode") {
			n.permission = prompt.permission
		}
	case "summarize-up-to":
		n.context = keep(n.context, false)
		n.shown, n.saved, n.savedDay = n.context, n.context, n.day
	}
	seen.PermissionMode = n.permission
	return seen
}
