package hook

// Event is one of Claude Code's that the floor needs.
type Event struct {
	Name string
	// Matcher is the tools that it is for, or empty for all.
	Matcher string
	// Since is the first release that knows it, or empty if every 2.x release does.
	Since string
	// Covers says, to follow "without it, prewind misses", what is lost where it is unknown.
	Covers string
}

// Events is the one list from which the settings and the plugin's hooks are written.
var Events = []Event{
	{Name: "PreToolUse", Matcher: "^(Bash|PowerShell|Monitor|Skill|ExitWorktree|Write|Edit|MultiEdit|NotebookEdit|mcp__.*)$"},
	{Name: "UserPromptSubmit"},
	{Name: "Stop"},
	{Name: "PostToolUse", Matcher: "Write|Edit|MultiEdit|NotebookEdit"},
	{Name: "SessionStart"},
	{Name: "FileChanged", Since: "2.1.83", Covers: "hand edits between prompts"},
	{Name: "CwdChanged", Since: "2.1.83", Covers: "hand edits after a change of folder"},
	{Name: "StopFailure", Since: "2.1.78", Covers: "how a failed turn left the files"},
	{Name: "Interrupt", Since: "2.1.358", Covers: "how an interrupted turn left the files"},
	{Name: "PreSkillShellCommand", Since: "2.1.358", Covers: "what a skill's inline command destroys outside the project"},
}
