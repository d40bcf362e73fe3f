package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

func (a *app) log() *cobra.Command {
	var search recovery.Search
	command := a.withJSON(&cobra.Command{
		Use:   "log [PATH...]",
		Short: "List every known version of the project's files, newest first",
		Long: `List every known version of some files, or of all, from all of the project's
sessions, Claude Code's backups, git and the copies that prewind has saved. A bare
file name that is not in this folder stands for every file with that name, or
with that in its name.`,
		Example: "  prewind log src/app.js\n  prewind log app.js\n  prewind log -S 'a line that you remember' --all",
	})
	command.Flags().StringVarP(&search.Text, "search", "S", "", "keep the versions that contain this `text`")
	command.Flags().BoolVar(&search.All, "all", false, "look in every project, and not only this one")
	command.RunE = func(command *cobra.Command, names []string) error {
		p, home, err := findHome()
		if err != nil {
			return err
		}
		progress, report := startReading()
		search.Folder, search.Names, search.Digests, search.Progress = p.folder, names, a.json, report
		listing, err := recovery.Log(command.Context(), home, search)
		if progress.Done(); err != nil {
			return err
		}
		warn(listing.Warnings...)
		if a.json {
			return printJSON(listing.JSON())
		}
		a.printListing(listing, search)
		return nil
	}
	return command
}

func (a *app) printListing(listing recovery.Listing, search recovery.Search) {
	var rows [][]string
	for _, e := range listing.Entries {
		rows = append(rows, []string{e.Name(), when(e.Time), pathname.Relative(search.Folder, e.Path), originText(e)})
		if !e.Exact {
			rows = append(rows, []string{"", "", "", "NOT exact: " + e.Doubt})
		}
	}
	if len(rows) > 0 {
		a.out.Line(term.Bold, "Found %s, newest first.", term.Count(len(listing.Entries), "version"))
		a.out.Line(term.Plain, "To put one back: prewind recover VERSION. To print it: prewind show VERSION")
		a.out.Blank()
		a.out.Table(term.Plain, slices.Insert(rows, 0, []string{"VERSION", "TIME", "FILE"}))
		return
	}
	a.out.Line(term.Plain, "No such version was found in %s, in git or among prewind's saved copies.", term.Count(listing.Sessions, "session"))
	if !search.All {
		a.out.Line(term.Faint, "Add --all to look in every project.")
	}
}

func originText(e recovery.Entry) string {
	var words []string
	if e.Present {
		words = append(words, "as it is now")
	}
	if e.Cause.By != "" {
		words = append(words, "made "+say.Cause(e.Cause))
	}
	return strings.Join(append(words, keeperText(e.Version)), "; ")
}

// keeperText says where a version's bytes are.
func keeperText(v history.Version) string {
	switch {
	case v.Git == nil:
		return map[history.Source]string{history.OnDisk: "on the disk", history.InFloor: "saved by prewind", history.InGit: "in git",
			history.InBackup: "in a backup", history.InTranscript: "in a transcript"}[v.From]
	case v.Git.Keeper == history.Branch:
		return fmt.Sprintf("in commit %.8s", v.Git.Commit)
	}
	return cmp.Or(map[history.Keeper]string{history.Stash: "in a stash", history.Index: "staged"}[v.Git.Keeper], "in git, on no branch")
}

func when(at time.Time) string {
	if at.IsZero() {
		return "earlier"
	}
	return at.Local().Format("2006-01-02 15:04")
}

func (a *app) show() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "show VERSION",
		Short: "Print a version's bytes",
		Long: `Print a version's bytes, and nothing else. On a terminal, control characters are
spelt out. With --json, it describes the version, and has the bytes in base 64.`,
		Example:           "  prewind show 3fa9c41b07de\n  prewind show 3fa9c41b07de > app.js.old",
		Args:              needs(1, 1),
		ValidArgsFunction: completeVersions,
		RunE: func(command *cobra.Command, arguments []string) error {
			p, home, err := findHome()
			if err != nil {
				return err
			}
			progress, _ := startReading()
			version, _, err := recovery.Find(command.Context(), home, p.folder, arguments[0])
			if progress.Done(); err != nil {
				return err
			} else if !version.Exact {
				warn("this may not be exact: " + version.Doubt)
			}
			return a.printVersion(version)
		},
	})
}

func (a *app) printVersion(version history.Version) error {
	if !a.json && !term.IsTerminal(os.Stdout) {
		out := bufio.NewWriter(os.Stdout)
		return cmp.Or(version.Copy(out), out.Flush())
	}
	data, err := version.Read()
	if err != nil {
		return fmt.Errorf("%w: send it to a file, without --json", err)
	} else if a.json {
		return printJSON(showJSON{version, data})
	}
	for line := range strings.Lines(string(data)) {
		a.out.Verbatim(term.Plain, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return nil
}
