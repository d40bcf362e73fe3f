package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Verified is the newest Claude Code that the model was checked against.
const Verified = "2.1.358"

// Rules are the behaviours that differ between versions of Claude Code.
//
// A literal needs only what it changes: Rules{Cap: 3} is the newest version with a smaller cap, and
// Rules{Version: "2.1.199"} is that version. To change any other field, start from RulesFor.
type Rules struct {
	// Version is the Claude Code version that the rules were chosen for.
	Version string
	// Unverified marks a version newer than Verified, which gets its rules.
	Unverified bool

	// Cap is how many checkpoints are kept; 0 means that none are made.
	Cap int
	// CapsOnResume applies the cap to what a resumed process loads. Without
	// it, the process has them all until its first prompt.
	CapsOnResume bool
	// CollectsBackups deletes the backups of checkpoints past the cap.
	CollectsBackups bool
	// SkipsLinks leaves links and moved folders alone. Without it, a restore
	// writes and deletes through them.
	SkipsLinks bool
	// ReportsFailures makes a restore that achieved nothing an error.
	ReportsFailures bool
	// DeletesLast deletes created files after all writes, and only if none failed.
	DeletesLast bool
	// MarksFailedBackups notes in a checkpoint the paths it could not back up.
	// Without it, the path's entry from the checkpoint before stands.
	MarksFailedBackups bool
	// KeepsAbandonedFirstBackups lets a resumed process use first backups
	// that were made on an abandoned branch of the conversation, or by a forked
	// skill, if a later checkpoint on its own branch has the path.
	KeepsAbandonedFirstBackups bool
	// FillsGapsFromLater restores a tracked path that a checkpoint lacks from its
	// next backup, unless Claude created it. Otherwise the path goes all the way
	// back to its first backup, or is deleted.
	FillsGapsFromLater bool
	// ManagedSettingBindsSDK lets the administrator's fileCheckpointingEnabled
	// turn checkpoints off without a terminal too.
	ManagedSettingBindsSDK bool
	// TracksRefusedEdits tracks a symlink although the edit of it is refused.
	TracksRefusedEdits bool
	// TracksUnderDanglingLinks does the same for a path whose folder is a
	// symlink to nothing.
	TracksUnderDanglingLinks bool
	// TracksSkillEdits tracks what a forked skill edits in the foreground.
	TracksSkillEdits bool
	// EditsHardLinksInPlace lets an edit tool that cannot replace a file write
	// into it, as it does with any other, even if it is a hard link.
	EditsHardLinksInPlace bool
	// TracksApprovedSed treats as an edit a `sed -i` that the user approved.
	TracksApprovedSed bool

	// whole is set unless the rules are a literal.
	whole bool
}

// filledIn gives a literal all that it leaves to its version.
func (r Rules) filledIn() Rules {
	if r.whole {
		return r
	}
	rules, err := RulesFor(cmp.Or(r.Version, Verified))
	if err != nil {
		rules = newest
		rules.Version, rules.Unverified = r.Version, true
	}
	rules.Cap = cmp.Or(r.Cap, rules.Cap)
	return rules
}

var newest = rulesAt(Verified, version{2, 1, 358})

type version [3]int

// RulesFor returns the rules of a Claude Code version such as "2.1.358".
func RulesFor(claudeVersion string) (Rules, error) {
	var v version
	release, _, _ := strings.Cut(strings.TrimPrefix(claudeVersion, "v"), "-")
	parts := strings.Split(release, ".")
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 30)
		if err != nil || len(parts) != len(v) {
			return Rules{}, fmt.Errorf("%q is not a Claude Code version, which looks like %s", claudeVersion, Verified)
		}
		v[i] = int(n)
	}
	return rulesAt(claudeVersion, v), nil
}

func rulesAt(name string, v version) Rules {
	since := func(minor, patch int) bool { return slices.Compare(v[:], []int{2, minor, patch}) >= 0 }
	rules := Rules{
		whole:                      true,
		Version:                    name,
		Unverified:                 since(1, 359),
		CapsOnResume:               since(1, 208),
		CollectsBackups:            since(1, 208),
		SkipsLinks:                 since(1, 216),
		ReportsFailures:            since(1, 260),
		DeletesLast:                since(1, 331),
		MarksFailedBackups:         since(1, 347),
		KeepsAbandonedFirstBackups: since(1, 353),
		FillsGapsFromLater:         since(1, 348),
		ManagedSettingBindsSDK:     since(1, 331),
		TracksRefusedEdits:         !since(1, 280),
		TracksUnderDanglingLinks:   !since(1, 319),
		TracksSkillEdits:           since(1, 218),
		EditsHardLinksInPlace:      !since(1, 333),
		TracksApprovedSed:          since(1, 0) && !since(1, 309),
	}
	if since(0, 0) {
		rules.Cap = 100
	}
	return rules
}
