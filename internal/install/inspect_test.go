package install

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/scratch"
)

// newSetup has a repository with a subfolder, a worktree of it, and nothing installed.
func newSetup(t *testing.T) (home string, s Setup, user Target) {
	home = scratch.Isolate(t)
	scratch.Shell(t, home, "mkdir -p project/sub; cd project; git init -q; git commit -qm a --allow-empty; git worktree add -q ../tree")
	s = Setup{
		Home:     claudecode.Home{Dir: home + "/.claude", Managed: home + "/etc/managed-settings.json"},
		Folder:   home + "/project",
		Releases: Releases{{Version: checkpoint.Verified}},
		Getenv:   func(string) string { return "" },
	}
	user, err := s.Target(User)
	require.NoError(t, err)
	return home, s, user
}

func TestWhatKeepsHooksAndTheModFromRunning(t *testing.T) {
	const (
		project, local  = "project/.claude/settings.json", "project/.claude/settings.local.json"
		managed, dropIn = "etc/managed-settings.json", "etc/managed-settings.d/10-a.json"
		off, on         = `{"disableAllHooks":true}`, `{"disableAllHooks":false}`
	)
	type files = map[string]string
	for name, c := range map[string]struct {
		folder  string
		files   files
		on      bool
		problem string
	}{
		"nothing":                 {"project", nil, true, ""},
		"off":                     {"project", files{project: off}, false, "Remove disableAllHooks"},
		"on again":                {"project", files{project: off, local: on}, true, ""},
		"unread in a subfolder":   {"project/sub", files{project: off}, true, ""},
		"the root's local file":   {"project/sub", files{local: off, "project/sub/.claude/settings.local.json": on}, false, "disableAllHooks"},
		"from a worktree":         {"tree", files{local: off}, false, "disableAllHooks"},
		"a drop-in wins":          {"project", files{managed: on, dropIn: off}, false, "administrator"},
		"managed only":            {"project", files{dropIn: `{"allowManagedHooksOnly":true}`}, false, "allowManagedHooksOnly"},
		"not a manager's to say":  {"project", files{local: `{"allowManagedHooksOnly":true}`}, true, ""},
		"only plugins' hooks":     {"project", files{managed: `{"strictPluginOnlyCustomization":["hooks"]}`}, false, "strictPlugin"},
		"only plugins' skills":    {"project", files{managed: `{"strictPluginOnlyCustomization":["skills"]}`}, true, "keeps the mod"},
		"only known marketplaces": {"project", files{managed: `{"strictKnownMarketplaces":[]}`}, true, "keeps the mod"},
		"the skills are blocked":  {"project", files{managed: `{"blockedMarketplaces":[{"source":"skills-dir"}]}`}, true, "keeps the mod"},
		"allowances are joined": {"project", files{
			managed: `{"strictKnownMarketplaces":[{"source":"skills-dir"}]}`, dropIn: `{"strictKnownMarketplaces":[]}`,
		}, true, ""},
		"bans are joined": {"project", files{
			managed: `{"strictPluginOnlyCustomization":["hooks"]}`, dropIn: `{"strictPluginOnlyCustomization":["agents"]}`,
		}, false, "strictPlugin"},
		"safe mode":           {"project", files{local: `{"env":{"CLAUDE_CODE_SAFE_MODE":"1"}}`}, false, "SAFE_MODE"},
		"the mod is disabled": {"project", files{local: `{"enabledPlugins":{"prewind@skills-dir":false}}`}, true, "claude plugin enable"},
		"a broken file":       {"project", files{local: `{"disableAllHooks":true,}`}, true, "broken"},
	} {
		t.Run(name, func(t *testing.T) {
			home, s, user := newSetup(t)
			_, err := s.Install(user, "/bin/sh", "")
			require.NoError(t, err)
			for path, text := range c.files {
				scratch.Write(t, home+"/"+path, text)
			}
			s.Folder = home + "/" + c.folder
			report := s.Inspect()
			assert.Equal(t, c.on, report.On)
			assert.Equal(t, c.on, report.Runs(user))
			assert.Equal(t, c.problem == "", len(report.Problems) == 0, report.Problems)
			assert.Contains(t, fmt.Sprint(report.Problems), c.problem)
		})
	}
}

func TestAMovedProgramAndOldHooksAreProblems(t *testing.T) {
	home, s, user := newSetup(t)
	events, _ := Release{}.Events()
	_, err := SetHooks(user.Settings, events, saving(home+"/gone"))
	require.NoError(t, err)
	report := s.Inspect()
	assert.False(t, report.On)
	assert.Regexp(t, "gone, which is not there.*out of date.*No mod", fmt.Sprint(report.Problems))
}

func TestWindowsCannotBlock(t *testing.T) {
	_, s, user := newSetup(t)
	s.Windows = true
	_, err := s.Install(user, "prewind", gitfloor.Block)
	require.ErrorIs(t, err, ErrNoBlocking)
	assert.NoFileExists(t, user.Settings)
	_, err = s.Install(user, "prewind", "")
	require.NoError(t, err)
	assert.Contains(t, scratch.Read(t, user.Settings), "LASTEXITCODE")
}

func TestManagedHooksRunWhereTheModDoesNot(t *testing.T) {
	home, s, user := newSetup(t)
	_, err := s.Install(user, "/bin/sh", "")
	require.NoError(t, err)
	scratch.Write(t, s.Home.Managed, scratch.Read(t, user.Settings))
	scratch.Write(t, user.Settings, "{}")
	scratch.Write(t, home+"/etc/managed-settings.d/a.json", `{"allowManagedHooksOnly":true}`)
	report := s.Inspect()
	assert.True(t, report.On)
	assert.Regexp(t, "allowManagedHooksOnly .* keeps the mod", fmt.Sprint(report.Problems))
}

func TestPolicyAndThePlugin(t *testing.T) {
	for policy, stops := range map[string]bool{
		`{"strictKnownMarketplaces":[]}`:                                           true,
		`{"allowManagedHooksOnly":true}`:                                           true,
		`{"allowManagedHooksOnly":true,"enabledPlugins":{"prewind@prewind":true}}`: false,
		`{"strictPluginOnlyCustomization":true}`:                                   false,
	} {
		_, s, user := newSetup(t)
		scratch.Write(t, user.Settings, `{"enabledPlugins":{"prewind@prewind":true}}`)
		scratch.Write(t, s.Home.Managed, policy)
		all := s.sources()
		assert.Equal(t, stops, len(s.hookBans(all, Report{Plugins: all.marketplacePlugins()})) > 0, policy)
	}
}
