package install

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/release"
)

// Release is a version of Claude Code that is in use. The zero value is one that is not known.
type Release struct {
	Version string `json:"version"`
	// Source is how that was learnt: "flag", "path" or "transcript".
	Source string `json:"source"`
}

// Releases are all that are in use, oldest first.
type Releases []Release

// Oldest is the release that the settings have to suit.
func (r Releases) Oldest() Release {
	if len(r) == 0 {
		return Release{}
	}
	return r[0]
}

// AnyHas reports whether one of them is at least some version.
func (r Releases) AnyHas(since string) bool { return len(r) > 0 && r[len(r)-1].Has(since) }

// Has reports whether it is known to be at least some version. Every release has what needs none.
func (r Release) Has(since string) bool { return since == "" || release.Compare(r.Version, since) >= 0 }

// Events parts the floor's events into those that the release knows, and the rest.
func (r Release) Events() (known, unknown []hook.Event) {
	for _, event := range hook.Events {
		if r.Has(event.Since) {
			known = append(known, event)
		} else {
			unknown = append(unknown, event)
		}
	}
	return known, unknown
}

// FindReleases learns which releases use a Claude folder: the one on the PATH, and those
// that wrote its recent transcripts. A version that the user gives stands in for them all.
func FindReleases(ctx context.Context, claudeFolder, given string) (Releases, error) {
	if given != "" {
		if _, err := checkpoint.RulesFor(given); err != nil {
			return nil, fmt.Errorf("--claude-version: %w", err)
		}
		return Releases{{given, "flag"}}, nil
	}
	var releases Releases
	if version := versionOnPath(ctx); version != "" {
		releases = append(releases, Release{version, "path"})
	}
	for _, version := range stillInUse(recentUses(claudeFolder)) {
		releases = append(releases, Release{version, "transcript"})
	}
	slices.SortStableFunc(releases, func(a, b Release) int { return release.Compare(a.Version, b.Version) })
	return slices.CompactFunc(releases, func(a, b Release) bool { return a.Version == b.Version }), ctx.Err()
}

var (
	patience    = 5 * time.Second
	versionLine = pattern(`(?m)^(\d+\.\d+\.\d+)\S* \(Claude Code\)`)
)

func versionOnPath(ctx context.Context) string {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	command := exec.CommandContext(ctx, "claude", "--version")
	command.WaitDelay = time.Second
	output, _ := command.Output() // only what it printed counts
	if match := versionLine().FindSubmatch(output); match != nil {
		return string(match[1])
	}
	return ""
}

// use is what last wrote a transcript.
type use struct {
	Version string `json:"version"`
	// Client tells the terminal from an editor or an SDK, each of which may have a copy of its own.
	Client string `json:"entrypoint"`

	path string
	at   time.Time
}

// recentUses reads the ends of the newest transcripts, newest first.
func recentUses(claudeFolder string) []use {
	const most, recent = 100, 14 * 24 * time.Hour
	var uses []use
	projects, _ := os.ReadDir(filepath.Join(claudeFolder, "projects")) // no folder, no transcripts
	for _, project := range projects {
		folder := filepath.Join(claudeFolder, "projects", project.Name())
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			info, err := entry.Info()
			if err == nil && filepath.Ext(entry.Name()) == ".jsonl" && time.Since(info.ModTime()) < recent {
				uses = append(uses, use{path: filepath.Join(folder, entry.Name()), at: info.ModTime()})
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return b.at.Compare(a.at) })
	uses = uses[:min(len(uses), most)]
	for i := range uses {
		uses[i].read()
	}
	return slices.DeleteFunc(uses, func(u use) bool { return release.Numbers(u.Version) == nil })
}

// read fills in what the last record that has a version says.
func (u *use) read() {
	const length = 512 << 10
	file, info, err := host.Open(u.path)
	if err != nil {
		return
	}
	defer file.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-length, 0), length)) // a part will do
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		record := use{path: u.path, at: u.at}
		if json.Unmarshal(line, &record, lenient...) == nil && record.Version != "" {
			*u = record
			return
		}
	}
}

// stillInUse leaves out the versions that were upgraded: those of which the same client
// has used a newer one since, and not before. The uses are newest first.
func stillInUse(uses []use) (versions []string) {
	for i, u := range uses {
		newer := func(other use) bool { return other.Client == u.Client && release.Compare(other.Version, u.Version) > 0 }
		if !slices.ContainsFunc(uses[:i], newer) || slices.ContainsFunc(uses[i:], newer) {
			versions = append(versions, u.Version)
		}
	}
	return versions
}
