package spec

import (
	"embed"
	"slices"
	"strings"

	"github.com/prewind/prewind/restore"
)

// Rule is one fact about Claude Code.
type Rule struct {
	ID       restore.Rule
	Sentence string
	// Versions are those of Claude Code that the rule holds for, in words.
	Versions string
	// Recordings show the rule in the real program. They are names under
	// testdata/recordings, in the folder of the newest version unless they have
	// their own. A rule with none rests on Anthropic's documentation.
	Recordings []string
}

//go:embed rules/*.scenario
var scenarios embed.FS

// Scenario is the text of a scenario that shows the rule.
func (r Rule) Scenario() string {
	text, _ := scenarios.ReadFile("rules/" + string(r.ID) + ".scenario") // a test requires one for every rule
	return string(text)
}

// Evidence says in words what the rule rests on.
func (r Rule) Evidence() string {
	if len(r.Recordings) == 0 {
		return "documented, with no recording"
	}
	return "recorded in " + strings.Join(r.Recordings, ", ")
}

// Lookup finds a rule by its id.
func Lookup(id restore.Rule) (Rule, bool) {
	rules := Rules()
	if at := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == id }); at >= 0 {
		return rules[at], true
	}
	return Rule{}, false
}

// Rules returns the catalogue, in reading order.
func Rules() []Rule {
	const all = "2.0.0 and later"
	rule := func(id restore.Rule, versions, sentence string, recordings ...string) Rule {
		return Rule{id, sentence, versions, recordings}
	}
	return []Rule{
		rule(restore.EveryPrompt, all, "Every prompt that starts a turn makes a checkpoint, even one that edits nothing, and in the terminal so does a slash command.",
			"cap-idle-prompts", "terminal-compact"),
		rule("checkpoint.after-bang", all, "`!` input makes its checkpoint after its command has run, so restoring there does not undo the command.",
			"terminal-bang-command", "terminal-bang-restore"),
		rule(restore.NotMidTurn, all, "A message typed mid-turn makes no checkpoint, and the edits after it belong to the turn's prompt.", "mid-turn-message"),
		rule(restore.NoneBefore2, "before 2.0.0", "There are no checkpoints."),

		rule("tracking.first-edit", all, "A path becomes tracked, inside the project or outside it, when an edit tool of the main conversation is about to write it; what it holds just then is its first backup.",
			"first-tracked-later", "outside-project", "notebook", "failed-edit", "edit-in-read-only-folder"),
		rule(restore.IgnoresUntracked, all, "Bash, hand edits, other sessions, subagents and background skills track nothing, and a restore never changes a path that is not tracked.",
			"drill", "agent-foreground", "terminal-skill-background"),
		rule("tracking.foreground-skills", "2.1.218 and later", "The edits of a forked skill are tracked if it runs in the foreground, as it always does without a terminal.",
			"skill-foreground", "skill-background", "2.1.217/skill-foreground"),
		rule("tracking.by-path", all, "A checkpoint records the content and mode of every tracked path, or its absence, whoever changed it last.",
			"bash-after-edit", "bash-rm-tracked", "chmod-only", "hand-edit-between-prompts"),
		rule("tracking.approved-sed", "2.1.0 to 2.1.308", "Some `sed -i` commands approved at the permission prompt count as edits, and start tracking."),
		rule("backup.reuses-unchanged", all, "A checkpoint reuses the last backup of a file that has its size and mode and an older date, without reading either.",
			"same-size-older-mtime-then-prompt"),
		rule("backup.reads-through-links", all, "A checkpoint backs up what a symlink leads to.", "became-symlink", "symlink-for-a-while"),
		rule("edit.replaces-file", all, "The edit tools replace a file instead of writing into it, so editing a hard link breaks the link.", "hardlink-edited"),
		rule("edit.falls-back-in-place", all+"; before 2.1.333 a hard link too", "In a folder that cannot be written, the edit tools write into the file instead, unless it is a hard link.",
			"edit-in-place", "edit-in-read-only-folder", "2.1.332/edit-in-read-only-folder"),
		rule("edit.refuses-symlink", all+"; before 2.1.280 the path is tracked all the same", "The edit tools refuse a symlink as their target.",
			"symlink-edited", "2.1.278/symlink-edited"),
		rule("edit.follows-linked-folder", all, "The edit tools go through a symlinked folder, so one file can be tracked under two names, and in a restore the later one wins.",
			"symlinked-folder", "alias-same-size"),

		rule(restore.Capped, all+"; a resumed process, 2.1.208 and later", "Only the newest 100 checkpoints are kept.", "cap-100", "cap-101", "2.1.207/cap-105"),
		rule("cap.collects-backups", "2.1.208 and later", "Backups that no kept checkpoint names are deleted, except each file's first.", "cap-105", "2.1.208/cap-105"),

		rule(restore.RevertsTracked, all, "A restore puts every tracked path back to what the checkpoint recorded, which also destroys later hand edits to it.",
			"drill", "hand-edit-between-prompts"),
		rule(restore.UsesFirstBackup, all, "A path first tracked after the prompt goes back to its first backup, which may hold changes made after the prompt.",
			"bash-before-edit-earlier-turn", "bash-creates-then-edit", "agent-then-main"),
		rule(restore.DeletesCreated, all, "A path recorded as absent is deleted, whatever it holds now, and no folder is ever removed.", "created-file", "created-then-hand-written"),
		rule("restore.makes-folders", all, "A restore makes any missing folders of a file that it writes.", "bash-rm-folder"),
		rule(restore.MissesOlder, all, "A file with its backup's size and mode and an older date is taken for unchanged and silently left alone, although the preview lists it.",
			"same-size-older-mtime", "other-size-older-mtime"),
		rule(restore.SkipsLinks, "2.1.216 and later", "A path that is a symlink, a hard link or no regular file is skipped, and counted even if it would not change.",
			"became-symlink", "became-hardlink", "became-folder"),
		rule(restore.SkipsMovedFolder, "2.1.216 and later", "A path is skipped if its folder no longer leads where it did when the backup was made.",
			"folder-became-symlink", "folder-link-repointed", "folder-became-file"),
		rule(restore.SkipsFailedBackup, "2.1.347 and later", "A path that could not be backed up at the prompt is skipped.", "failed-then-plain", "2.1.347/created-kept-backup-failed"),
		rule(restore.SkipsLinkedBackup, "2.1.216 and later", "A path whose backup is a symlink is skipped.", "backup-is-symlink"),
		rule(restore.WritesThroughLinks, "2.0.0 to 2.1.215", "A restore writes through symlinks and hard links, into files that were never tracked.",
			"2.1.199/became-symlink", "2.1.199/became-hardlink", "2.1.215/became-symlink"),
		rule(restore.FailsMissingBackup, all, "A path whose backup is missing is not restored.", "backups-some-gone"),
		rule(restore.FailsUnwritable, all, "A path that cannot be written or deleted is not restored.", "read-only-file", "read-only-folder"),
		rule("restore.reports-nothing-restored", "2.1.260 and later", "A restore is an error only if something failed and nothing was restored; the SDK reports a partial failure as success.",
			"backups-all-gone", "2.1.259/backups-all-gone"),
		rule(restore.KeepsCreated, "2.1.331 and later", "Deletions come last, and are left out if a write failed or the checkpoint has a failed backup.",
			"created-kept-backup-missing", "created-kept-write-fails", "created-kept-backup-failed", "created-deleted-despite-skip"),
		rule("restore.goes-forward", all, "Restoring code keeps the later checkpoints, so one can restore forward again.", "rewind-then-forward"),

		rule("menu.code-actions", all, "The menu offers its two code actions only when the preview has a change.", "terminal-menu", "terminal-mode-only"),
		rule("menu.rows", all, "A row shows its own turn's changes to tracked files, and `Code changes unknown` if there are none but a shell command ran.", "terminal-menu"),
		rule("conversation.returns-prompt", all, "Restoring the conversation, or summarizing from a prompt, puts the prompt back in the input box and touches no file.",
			"terminal-restore-conversation", "terminal-summarize-from", "terminal-summarize-up-to"),
		rule("conversation.saved-by-next-prompt", all, "A conversation restore is saved with the next prompt: exit first, and the messages come back while the files stay restored.",
			"terminal-restore-then-exit"),
		rule("conversation.restores-permission-mode", "seen in 2.1.358", "Restoring the conversation in the terminal brings back that prompt's permission mode, bypass included.",
			"TestLivePermissionMode"),

		rule(restore.CurrentBranch, all, "A resumed process has only the checkpoints on the current branch, after the last compaction or summary or among the messages that it kept.",
			"resume", "compact", "conversation-branch", "compact-resume-forgets"),
		rule("resume.keeps-first-backups", "2.1.353 and later", "After a resume, a first backup made on an abandoned branch, or by a forked skill, still counts if the next checkpoint on the current branch has the path; otherwise it is forgotten, and so are all such backups before it. All are forgotten if any file is tracked under two names.",
			"branch-at-once", "branch-cap", "skill-then-resume", "branch-then-skill", "branch-and-two-names", "2.1.352/branch-at-once"),
		rule("session.fork-copies", all, "A fork copies the checkpoints and backups to a new session, and does not save a checkpoint that has a missing backup. From 2.1.216, a backup that is a symlink is not copied.",
			"fork", "fork-missing-backup", "fork-unsaved-checkpoint", "fork-linked-backup", "2.1.215/fork-linked-backup", "2.1.216/fork-linked-backup"),
		rule("session.clear-forgets", all, "`/clear` starts a session in which nothing is tracked.", "terminal-clear"),

		rule(restore.SwitchedOff, all, "`CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING=1` or `fileCheckpointingEnabled: false` turns checkpoints off, and neither overrules the other. A process that starts with them off loads no checkpoints, even once they are switched on; the next process has them again.",
			"disabled-by-variable", "terminal-disabled-by-setting", "started-off", "started-off-fork", "started-off-then-resume", "started-off-after-compact", "2.1.347/started-off", "2.1.348/started-off"),
		rule("settings.sdk-opt-in", all, "`-p` and SDK sessions ignore the setting, and have checkpoints only with `CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING=true`. From 2.1.331, managed settings can still turn them off.",
			"disabled-by-setting", "managed-off", "2.1.330/managed-off", "2.1.331/managed-off"),
		rule("settings.precedence", all, "Managed settings beat `--settings`, then come the project's local file, its shared file and the user's."),
		rule("retention.sweeps-backups", all, "A sweep deletes all of a session's backups once it has saved none for `cleanupPeriodDays`, by default 30; nothing expires until a sweep runs.",
			"TestLiveSweep"),
	}
}
