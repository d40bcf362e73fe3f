package spec

import "github.com/prewind/prewind/restore"

// The pages of Anthropic's documentation that rules cite.
const (
	checkpointingPage = "https://code.claude.com/docs/en/checkpointing"
	settingsPage      = "https://code.claude.com/docs/en/settings"
	sdkPage           = "https://platform.claude.com/docs/en/agent-sdk/file-checkpointing"
)

func checkpointRules() []Rule {
	return []Rule{
		{
			ID: restore.EveryPrompt,
			Sentence: "Every prompt that starts a turn makes a checkpoint, even one that edits nothing, and in the " +
				"terminal so does a slash command.",
			Citations: []Citation{
				{checkpointingPage + "#automatic-tracking", "Each prompt that starts a turn gets a checkpoint."},
			},
			Recordings: []string{
				"2.0.10/terminal-drill", "2.0.76/first-tracked-later", "cap-idle-prompts", "terminal-compact",
			},
		},
		{
			ID: "checkpoint.after-bang",
			Sentence: "`!` input makes its checkpoint after its command has run, so restoring there does not undo the " +
				"command.",
			Recordings: []string{
				"2.0.76/terminal-bang-command", "2.1.199/terminal-bang-command", "terminal-bang-command",
				"terminal-bang-restore",
			},
		},
		{
			ID:       restore.NotMidTurn,
			Sentence: "A message typed mid-turn makes no checkpoint, and the edits after it belong to the turn's prompt.",
			Citations: []Citation{
				{
					checkpointingPage + "#messages-sent-mid-turn-not-checkpointed",
					"A message that joins a running turn has no checkpoint and no row in the menu.",
				},
			},
			Recordings: []string{"2.0.76/mid-turn-message", "mid-turn-message"},
		},
		{
			ID:       restore.NoneBefore2,
			Sentence: "Releases before the 2.0 series have no checkpoints.",
		},
	}
}

func trackingRules() []Rule {
	return []Rule{
		{
			ID: "tracking.first-edit",
			Sentence: "A path becomes tracked, inside the project or outside it, when an edit tool of the main " +
				"conversation is about to write it; what it holds just then is its first backup. In the terminal " +
				"of 2.0.60 to 2.1.22, the first backup is made just after the edit, which no restore then undoes.",
			Citations: []Citation{
				{sdkPage, "A file is backed up before Write, Edit or NotebookEdit changes it."},
			},
			Recordings: []string{
				"2.0.59/terminal-actions", "2.0.60/terminal-actions", "2.0.76/first-tracked-later",
				"2.0.76/outside-project", "2.0.76/notebook", "2.0.76/failed-edit", "2.1.22/terminal-actions",
				"2.1.31/terminal-actions", "2.1.199/outside-project", "first-tracked-later", "outside-project",
				"notebook", "failed-edit", "edit-in-read-only-folder",
			},
		},
		{
			ID: restore.IgnoresUntracked,
			Sentence: "Bash, hand edits, other sessions, subagents and background skills track nothing, and a restore " +
				"never changes a path that is not tracked.",
			Citations: []Citation{
				{
					checkpointingPage + "#limitations",
					"Changes by Bash, by subagents, by hand and by other sessions are not tracked.",
				},
			},
			Recordings: []string{
				"2.0.10/terminal-drill", "2.0.76/drill", "2.0.76/agent-foreground", "2.1.199/agent-foreground",
				"drill", "agent-foreground", "terminal-skill-background",
			},
		},
		{
			ID: "tracking.foreground-skills",
			Sentence: "The edits of a forked skill are tracked if it runs in the foreground, as it always does without " +
				"a terminal.",
			Citations: []Citation{
				{
					checkpointingPage + "#subagent-edits-not-restored",
					"A rewind undoes the edits of a forked skill that ran in the foreground.",
				},
			},
			Recordings: []string{"2.1.218/skill-foreground", "skill-foreground", "skill-background"},
			Exceptions: []string{"2.1.217/skill-foreground"},
		},
		{
			ID: "tracking.by-path",
			Sentence: "A checkpoint records the content and mode of every tracked path, or its absence, whoever changed " +
				"it last.",
			Citations: []Citation{
				{
					checkpointingPage + "#external-changes-not-tracked",
					"Changes from outside are captured only in files that the session also edited.",
				},
			},
			Recordings: []string{
				"2.0.76/bash-after-edit", "2.0.76/bash-rm-tracked", "2.0.76/chmod-only", "2.1.199/bash-after-edit",
				"bash-after-edit", "bash-rm-tracked", "chmod-only", "hand-edit-between-prompts",
			},
		},
		{
			ID:         "tracking.approved-sed",
			Sentence:   "Some `sed -i` commands approved at the permission prompt count as edits, and start tracking.",
			Recordings: []string{"2.1.3/terminal-approved-sed", "2.1.308/terminal-approved-sed"},
			Exceptions: []string{"2.1.2/terminal-approved-sed", "2.1.309/terminal-approved-sed"},
		},
		{
			ID: "backup.reuses-unchanged",
			Sentence: "A checkpoint reuses the last backup of a file that has its size and mode and an older date, " +
				"without reading either.",
			Recordings: []string{"2.0.76/same-size-older-mtime-then-prompt", "same-size-older-mtime-then-prompt"},
		},
		{
			ID:         "backup.reads-through-links",
			Sentence:   "A checkpoint backs up what a symlink leads to.",
			Recordings: []string{"2.0.76/symlink-for-a-while", "became-symlink", "symlink-for-a-while"},
		},
		{
			ID: "edit.replaces-file",
			Sentence: "The edit tools replace a file instead of writing into it, so editing a hard link breaks the " +
				"link. A new file gets mode 644, but 600 in 2.0.42 to 2.0.76.",
			Recordings: []string{
				"2.0.37/terminal-created-file", "2.0.42/terminal-created-file", "2.0.76/hardlink-edited",
				"2.0.76/created-file", "2.0.77/created-file", "2.1.199/hardlink-edited", "hardlink-edited",
				"pnpm-layout",
			},
		},
		{
			ID: "edit.falls-back-in-place",
			Sentence: "In a folder that cannot be written, the edit tools write into the file instead. From 2.1.333, " +
				"they refuse a hard link there.",
			Recordings: []string{
				"2.0.76/edit-in-place", "2.1.332/edit-in-read-only-folder", "2.1.333/edit-in-read-only-folder",
				"edit-in-place", "edit-in-read-only-folder",
			},
		},
		{
			ID: "edit.refuses-symlink",
			Sentence: "The edit tools refuse a symlink as their target, where older versions edit through it. From " +
				"2.1.280, its path is not tracked either.",
			Recordings: []string{
				"2.1.129/symlink-edited", "2.1.278/symlink-edited", "2.1.280/symlink-edited", "symlink-edited",
			},
			Exceptions: []string{"2.1.128/symlink-edited"},
		},
		{
			ID: "edit.follows-linked-folder",
			Sentence: "The edit tools go through a symlinked folder, so one file can be tracked under two names, and in " +
				"a restore the later one wins.",
			Recordings: []string{
				"2.0.76/symlinked-folder", "2.0.76/alias-same-size", "symlinked-folder", "alias-same-size",
				"linked-folder-edited",
			},
		},
		{
			ID:       restore.Capped,
			Sentence: "Only the newest 100 checkpoints are kept.",
			Citations: []Citation{
				{checkpointingPage + "#automatic-tracking", "A session keeps the files of its 100 newest checkpoints."},
			},
			Recordings: []string{"2.1.50/cap-101-idle", "2.1.199/cap-101", "2.1.208/cap-105", "cap-100", "cap-101"},
			Exceptions: []string{"2.1.49/cap-101-idle"},
		},
		{
			ID:       "cap.collects-backups",
			Sentence: "Backups that no kept checkpoint names are deleted, except each file's first.",
			Citations: []Citation{
				{
					checkpointingPage + "#automatic-tracking",
					"Dropping a checkpoint deletes the backups that no other one names, except each file's first.",
				},
			},
			Recordings: []string{"2.1.208/cap-105", "cap-105"},
			Exceptions: []string{"2.1.207/cap-105"},
		},
	}
}

func restoreRules() []Rule {
	return []Rule{
		{
			ID: restore.RevertsTracked,
			Sentence: "A restore puts every tracked path back to what the checkpoint recorded, which also destroys " +
				"later hand edits to it.",
			Citations: []Citation{
				{sdkPage, "A rewind gives changed files the content that they had at the checkpoint."},
			},
			Recordings: []string{
				"2.0.10/terminal-drill", "2.0.76/hand-edit-between-prompts", "2.1.39/drill", "drill",
				"hand-edit-between-prompts",
			},
		},
		{
			ID: restore.UsesFirstBackup,
			Sentence: "A path first tracked after the prompt goes back to its first backup, which may hold changes made " +
				"after the prompt.",
			Recordings: []string{
				"2.0.76/bash-before-edit-earlier-turn", "bash-before-edit-earlier-turn", "bash-creates-then-edit",
				"agent-then-main",
			},
		},
		{
			ID:       restore.DeletesCreated,
			Sentence: "A path recorded as absent is deleted, whatever it holds now, and no folder is ever removed.",
			Citations: []Citation{
				{sdkPage, "A rewind deletes the files that were created."},
			},
			Recordings: []string{
				"2.0.76/created-file", "2.1.199/created-file", "created-file", "created-then-hand-written",
			},
		},
		{
			ID:         "restore.makes-folders",
			Sentence:   "A restore makes any missing folders of a file that it writes.",
			Recordings: []string{"2.0.76/bash-rm-folder", "2.1.199/bash-rm-folder", "bash-rm-folder"},
		},
		{
			ID: restore.MissesOlder,
			Sentence: "A file with its backup's size and mode and an older date is taken for unchanged and silently " +
				"left alone, although the preview lists it.",
			Recordings: []string{
				"2.0.76/same-size-older-mtime", "2.1.199/same-size-older-mtime", "same-size-older-mtime",
				"other-size-older-mtime",
			},
		},
		{
			ID: restore.SkipsLinks,
			Sentence: "A path that is a symlink, a hard link or no regular file is skipped, and counted even if it " +
				"would not change.",
			Citations: []Citation{
				{
					checkpointingPage + "#symlinked-and-hard-linked-paths-not-restored",
					"A tracked symlink or hard link is skipped, with a warning that counts them.",
				},
			},
			Recordings: []string{"2.1.216/became-symlink", "became-symlink", "became-hardlink", "became-folder"},
			Exceptions: []string{"2.1.215/became-symlink"},
		},
		{
			ID:       restore.SkipsMovedFolder,
			Sentence: "A path is skipped if its folder no longer leads where it did when the backup was made.",
			Recordings: []string{
				"2.1.216/folder-became-symlink", "folder-became-symlink", "folder-link-repointed",
				"folder-became-file",
			},
			Exceptions: []string{"2.1.215/folder-became-symlink"},
		},
		{
			ID: restore.SkipsFailedBackup,
			Sentence: "A path that could not be backed up at the prompt is skipped. Older versions use the backup " +
				"before. Before 2.1.83 they use the first, and then write later backups over the earlier ones.",
			Recordings: []string{"2.1.347/created-kept-backup-failed", "failed-then-plain"},
			Exceptions: []string{
				"2.1.81/failed-then-plain", "2.1.83/failed-then-plain", "2.1.346/created-kept-backup-failed",
			},
		},
		{
			ID:         restore.SkipsLinkedBackup,
			Sentence:   "A path whose backup is a symlink is skipped.",
			Recordings: []string{"2.1.216/backup-is-symlink", "backup-is-symlink"},
			Exceptions: []string{"2.1.215/backup-is-symlink"},
		},
		{
			ID:       restore.WritesThroughLinks,
			Sentence: "A restore writes through symlinks and hard links, into files that were never tracked.",
			Recordings: []string{
				"2.0.76/became-symlink", "2.0.76/became-hardlink", "2.1.199/became-symlink",
				"2.1.199/became-hardlink", "2.1.215/became-symlink",
			},
			Exceptions: []string{"2.1.216/became-symlink"},
		},
		{
			ID:         restore.FailsMissingBackup,
			Sentence:   "A path whose backup is missing is not restored.",
			Recordings: []string{"2.0.76/backups-some-gone", "2.1.199/backups-some-gone", "backups-some-gone"},
		},
		{
			ID:       restore.FailsUnwritable,
			Sentence: "A path that cannot be written or deleted is not restored.",
			Recordings: []string{
				"2.0.76/read-only-file", "2.0.76/read-only-folder", "2.1.199/read-only-file", "read-only-file",
				"read-only-folder",
			},
		},
		{
			ID: "restore.reports-nothing-restored",
			Sentence: "A restore is an error only if something failed and nothing was restored; the SDK reports a " +
				"partial failure as success.",
			Citations: []Citation{
				{
					checkpointingPage + "#automatic-tracking",
					"A rewind whose backups are gone can fail with `No files were restored`.",
				},
			},
			Recordings: []string{"2.1.260/backups-all-gone", "backups-all-gone"},
			Exceptions: []string{"2.1.259/backups-all-gone"},
		},
		{
			ID:       restore.KeepsCreated,
			Sentence: "Deletions come last, and are left out if a write failed or the checkpoint has a failed backup.",
			Recordings: []string{
				"2.1.331/created-kept-backup-missing", "created-kept-backup-missing", "created-kept-write-fails",
				"created-kept-backup-failed", "created-deleted-despite-skip",
			},
			Exceptions: []string{"2.1.330/created-kept-backup-missing"},
		},
		{
			ID:         "restore.goes-forward",
			Sentence:   "Restoring code keeps the later checkpoints, so one can restore forward again.",
			Recordings: []string{"2.0.76/rewind-then-forward", "rewind-then-forward"},
		},
	}
}

func menuRules() []Rule {
	return []Rule{
		{
			ID: "menu.code-actions",
			Sentence: "The menu offers its two code actions only when the preview has a change. It has \"Never mind\" " +
				"since 2.0.32, and \"Summarize from here\" since 2.1.32. From 2.1.141, it also has \"Summarize up to " +
				"here\".",
			Citations: []Citation{
				{
					checkpointingPage + "#rewind-and-summarize",
					"The code actions are there only if the checkpoint has tracked changes to undo.",
				},
			},
			Recordings: []string{
				"2.0.54/terminal-actions", "2.1.31/terminal-actions", "2.1.32/terminal-actions",
				"2.1.140/terminal-actions", "2.1.141/terminal-actions", "terminal-menu", "terminal-mode-only",
			},
			Exceptions: []string{"2.0.31/terminal-actions", "2.0.32/terminal-actions", "2.0.53/terminal-actions"},
		},
		{
			ID: "menu.rows",
			Sentence: "A row shows its own turn's changes to tracked files, and `Code changes unknown` if there are " +
				"none but a shell command ran. Before 2.1.326 it says `No code changes` instead, and before " +
				"2.1.309 it counts only what the edit tools changed.",
			Recordings: []string{"2.1.326/terminal-menu", "terminal-menu"},
			Exceptions: []string{
				"2.0.76/terminal-menu", "2.1.308/terminal-menu", "2.1.309/terminal-menu", "2.1.325/terminal-menu",
			},
		},
		{
			ID: "conversation.returns-prompt",
			Sentence: "Restoring the conversation, or summarizing from a prompt, puts the prompt back in the input box " +
				"and touches no file.",
			Citations: []Citation{
				{
					checkpointingPage + "#rewind-and-summarize",
					"Restoring the conversation, or summarizing from a prompt, puts the prompt in the input field.",
				},
			},
			Recordings: []string{"terminal-restore-conversation", "terminal-summarize-from", "terminal-summarize-up-to"},
		},
		{
			ID: "conversation.saved-by-next-prompt",
			Sentence: "A conversation restore is saved with the next prompt: exit first, and the messages come back " +
				"while the files stay restored.",
			Recordings: []string{"terminal-restore-then-exit"},
		},
		{
			ID:         "conversation.restores-permission-mode",
			Sentence:   "Restoring the conversation in the terminal brings back that prompt's permission mode, bypass included.",
			Recordings: []string{"TestLivePermissionMode"},
		},
	}
}

func sessionRules() []Rule {
	return []Rule{
		{
			ID: restore.CurrentBranch,
			Sentence: "A resumed process has only the checkpoints on the current branch, after the last compaction or " +
				"summary or among the messages that it kept.",
			Citations: []Citation{
				{
					checkpointingPage + "#automatic-tracking",
					"Checkpoints are saved with the conversation, so a resumed session has them.",
				},
			},
			Recordings: []string{
				"2.0.76/resume", "2.0.76/compact", "2.0.76/conversation-branch", "2.1.199/compact", "resume",
				"compact", "conversation-branch", "compact-resume-forgets",
			},
		},
		{
			ID: "resume.keeps-first-backups",
			Sentence: "After a resume, a first backup made on an abandoned branch, or by a forked skill, still counts " +
				"if the next checkpoint on the current branch has the path; otherwise it is forgotten, and so are " +
				"all such backups before it. All are forgotten if any file is tracked under two names.",
			Recordings: []string{
				"2.1.353/branch-at-once", "branch-at-once", "branch-cap", "skill-then-resume", "branch-then-skill",
				"branch-and-two-names",
			},
			Exceptions: []string{"2.1.352/branch-at-once"},
		},
		{
			ID: "session.fork-copies",
			Sentence: "A fork copies the checkpoints and backups to a new session, and does not save a checkpoint that " +
				"has a missing backup. From 2.1.216, a backup that is a symlink is not copied.",
			Recordings: []string{
				"2.0.76/fork", "2.1.199/fork", "2.1.215/fork-linked-backup", "2.1.216/fork-linked-backup", "fork",
				"fork-missing-backup", "fork-unsaved-checkpoint", "fork-linked-backup",
			},
		},
		{
			ID: "session.clear-forgets",
			Sentence: "`/clear` starts a session in which nothing is tracked. From 2.1.191, the menu offers the session " +
				"before it.",
			Citations: []Citation{
				{
					checkpointingPage + "#rewind-past-a-cleared-conversation",
					"After `/clear`, the menu has an entry that resumes the session before.",
				},
			},
			Recordings: []string{
				"2.0.76/terminal-clear", "2.1.190/terminal-clear", "2.1.191/terminal-clear", "terminal-clear",
			},
		},
		{
			ID: restore.SwitchedOff,
			Sentence: "`CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING=1` or `fileCheckpointingEnabled: false` turns " +
				"checkpoints off, and neither overrules the other. A process that starts with them off loads no " +
				"checkpoints, even once they are switched on; the next process has them again. With them off the " +
				"menu has no actions: picking a prompt restores the conversation. Before 2.1.119, a settings file " +
				"cannot turn them off with `fileCheckpointingEnabled`.",
			Recordings: []string{
				"2.0.76/terminal-disabled-by-variable", "2.1.118/terminal-setting-off",
				"2.1.119/terminal-setting-off", "2.1.347/started-off", "2.1.348/started-off",
				"disabled-by-variable", "terminal-disabled-by-setting", "started-off", "started-off-fork",
				"started-off-then-resume", "started-off-after-compact", "terminal-disabled-by-variable",
			},
		},
		{
			ID: "settings.sdk-opt-in",
			Sentence: "`-p` and SDK sessions ignore the setting, and have checkpoints only with " +
				"`CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING=true`. From 2.1.331, managed settings can still turn " +
				"them off.",
			Citations: []Citation{
				{sdkPage, "An SDK session has checkpoints once its options turn them on."},
			},
			Recordings: []string{
				"2.0.76/disabled-by-setting", "2.1.330/managed-off", "2.1.331/managed-off", "disabled-by-setting",
				"managed-off",
			},
		},
		{
			ID: "settings.precedence",
			Sentence: "Managed settings beat `--settings`, then come the project's local file, its shared file and the " +
				"user's.",
			Citations: []Citation{
				{settingsPage + "#settings-precedence", "The order is managed, command line, local, shared and user's."},
			},
		},
		{
			ID: "retention.sweeps-backups",
			Sentence: "A sweep deletes all of a session's backups once it has saved none for `cleanupPeriodDays`, by " +
				"default 30; nothing expires until a sweep runs. From 2.1.45, that is about ten minutes after a " +
				"process starts, and no longer at start-up. A transcript is swept by its own age, so either can " +
				"outlive the other: a session that has lost its backups still lists its checkpoints.",
			Citations: []Citation{
				{
					checkpointingPage + "#automatic-tracking",
					"The sweep deletes a session's backups about 30 days after it last saved one, or as `cleanupPeriodDays` says.",
				},
			},
			Recordings: []string{
				"2.1.44/terminal-swept", "2.1.45/terminal-swept", "TestLiveSweep", "TestLiveResumeAfterSweep",
				"terminal-swept",
			},
		},
	}
}
