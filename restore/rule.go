package restore

// Rule is the stable id of a rule of Claude Code's behaviour. Package spec has
// each one's sentence, evidence and scenario.
type Rule string

// The rules that decide whether a prompt has a checkpoint.
const (
	EveryPrompt   Rule = "checkpoint.every-prompt"
	NotMidTurn    Rule = "checkpoint.not-mid-turn"
	NoneBefore2   Rule = "checkpoint.none-before-2"
	Capped        Rule = "cap.newest-100"
	CurrentBranch Rule = "resume.current-branch"
	SwitchedOff   Rule = "settings.off-switches"
)

// The rules that decide what happens to a file.
const (
	RevertsTracked     Rule = "restore.reverts-tracked"
	UsesFirstBackup    Rule = "restore.first-backup"
	DeletesCreated     Rule = "restore.deletes-created"
	MissesOlder        Rule = "restore.misses-older-twin"
	SkipsLinks         Rule = "restore.skips-links"
	SkipsMovedFolder   Rule = "restore.skips-moved-folder"
	SkipsFailedBackup  Rule = "restore.skips-failed-backup"
	SkipsLinkedBackup  Rule = "restore.skips-linked-backup"
	WritesThroughLinks Rule = "restore.through-links"
	FailsMissingBackup Rule = "restore.fails-missing-backup"
	FailsUnwritable    Rule = "restore.fails-unwritable"
	KeepsCreated       Rule = "restore.keeps-created"
	// IgnoresUntracked is why a path is in no plan.
	IgnoresUntracked Rule = "tracking.edit-tools-only"
)
