package checkpoint

import (
	"cmp"
	"fmt"
	"time"
)

// Switch is a setting that may be left out.
type Switch uint8

// The positions of a Switch.
const (
	Unset Switch = iota
	On
	Off
)

// Scope is where a setting comes from. Of two scopes, the greater wins.
type Scope uint8

// The scopes, weakest first.
const (
	Environment Scope = iota // the process's own variables, which a file's `env` block overrides
	User                     // settings.json in the Claude folder
	Project                  // .claude/settings.json
	Local                    // .claude/settings.local.json
	Flag                     // --settings
	Managed                  // the administrator's file
	scopes
)

// Settings are the options of one scope that bear on checkpoints. The zero
// value sets nothing.
type Settings struct {
	Checkpointing     Switch `json:"checkpointing,omitzero"`       // fileCheckpointingEnabled, which the SDK heeds only in the Managed scope
	DisableVariable   Switch `json:"disable_variable,omitzero"`    // CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING
	SDKVariable       Switch `json:"sdk_variable,omitzero"`        // CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING
	CleanupPeriodDays int    `json:"cleanup_period_days,omitzero"` // at least 1; zero leaves it unset
}

const defaultCleanupPeriodDays = 30

// retention is how long a session's files outlive their last change.
func (s Settings) retention() time.Duration {
	const forever = 100_000 // more days than this would overflow a Duration
	return time.Duration(min(cmp.Or(s.CleanupPeriodDays, defaultCleanupPeriodDays), forever)) * 24 * time.Hour
}

// over returns s with whatever it leaves unset taken from weaker.
func (s Settings) over(weaker Settings) Settings {
	return Settings{
		Checkpointing:     cmp.Or(s.Checkpointing, weaker.Checkpointing),
		DisableVariable:   cmp.Or(s.DisableVariable, weaker.DisableVariable),
		SDKVariable:       cmp.Or(s.SDKVariable, weaker.SDKVariable),
		CleanupPeriodDays: cmp.Or(s.CleanupPeriodDays, weaker.CleanupPeriodDays),
	}
}

// Settings are the options in force, each from the strongest scope that sets it.
func (s State) Settings() Settings {
	var merged Settings
	for _, scope := range s.settings {
		merged = scope.over(merged)
	}
	return merged
}

// Checkpointing reports whether Claude Code makes and restores checkpoints.
func (s State) Checkpointing() bool {
	switch settings := s.Settings(); {
	case s.Rules().Cap < 1 || settings.DisableVariable == On:
		return false
	case s.Rules().ManagedSettingBindsSDK && s.settings[Managed].Checkpointing == Off:
		return false
	case s.headless:
		return settings.SDKVariable == On
	default:
		return settings.Checkpointing != Off || !s.Rules().ReadsCheckpointingSetting
	}
}

func (e Configure) step(s State) (State, error) {
	switch {
	case e.Scope >= scopes:
		return s, fmt.Errorf("unknown settings scope %d", e.Scope)
	case e.Settings.CleanupPeriodDays < 0:
		return s, fmt.Errorf("cleanupPeriodDays is %d, and must be at least 1", e.Settings.CleanupPeriodDays)
	}
	s.settings[e.Scope] = e.Settings.over(s.settings[e.Scope])
	return s, nil
}
