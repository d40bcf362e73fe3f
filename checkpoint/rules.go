package checkpoint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/prewind/prewind/internal/release"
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

	// Cap is how many checkpoints are kept; 0 means that none are made. A
	// version that keeps them all has math.MaxInt32.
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
	// OmitsFailedBackups leaves such a path out of the checkpoint instead. Its
	// later backups count from 1 again, each over the earlier one with that number.
	OmitsFailedBackups bool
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
	// BacksUpLate has the terminal make the first backup of a file just after
	// its first edit, so that no restore undoes that edit.
	BacksUpLate bool
	// EditsThroughSymlinks lets an edit tool change the file that a symlink leads to.
	EditsThroughSymlinks bool
	// CreatesPrivateFiles gives the edit tools' new files mode 600.
	CreatesPrivateFiles bool
	// HasEarlyErrors has the SDK refuse a rewind in the words that it first used.
	HasEarlyErrors bool
	// ReadsCheckpointingSetting lets fileCheckpointingEnabled in a settings file count.
	ReadsCheckpointingSetting bool

	// HidesIdleCodeActions has the menu offer code actions only when the preview has a change.
	HidesIdleCodeActions bool
	// OffersNeverMind, OffersSummarizeFrom and OffersSummarizeUpTo each add that action to the menu.
	OffersNeverMind, OffersSummarizeFrom, OffersSummarizeUpTo bool
	// OffersClearedSession has the menu start with the session before /clear.
	OffersClearedSession bool
	// LabelsEditsOnly has a row count what the edit tools changed in its turn, and
	// not how the tracked files differ from the next checkpoint.
	LabelsEditsOnly bool
	// LabelsUnknownChanges has a row say so when only a shell command can have changed files.
	LabelsUnknownChanges bool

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
	numbers := release.Numbers(claudeVersion)
	if numbers == nil {
		return Rules{}, fmt.Errorf("%q is not a Claude Code version, which looks like %s", claudeVersion, Verified)
	}
	return rulesAt(claudeVersion, version(numbers)), nil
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
		TracksApprovedSed:          since(1, 3) && !since(1, 309),
		OmitsFailedBackups:         !since(1, 83),
		BacksUpLate:                since(0, 60) && !since(1, 23),
		EditsThroughSymlinks:       !since(1, 129),
		CreatesPrivateFiles:        since(0, 42) && !since(0, 77),
		HasEarlyErrors:             !since(0, 77),
		ReadsCheckpointingSetting:  since(1, 119),
		HidesIdleCodeActions:       since(0, 54),
		OffersNeverMind:            since(0, 32),
		OffersSummarizeFrom:        since(1, 32),
		OffersSummarizeUpTo:        since(1, 141),
		OffersClearedSession:       since(1, 191),
		LabelsEditsOnly:            !since(1, 309),
		LabelsUnknownChanges:       since(1, 326),
	}
	switch {
	case since(1, 50):
		rules.Cap = 100
	case since(0, 0):
		rules.Cap = math.MaxInt32
	}
	return rules
}
