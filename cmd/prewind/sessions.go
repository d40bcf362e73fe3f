package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/term"
)

const minuteLayout = "2006-01-02 15:04"

func (a *app) sessions() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "sessions",
		Short:   "List this folder's sessions, and when their backups expire",
		Example: "  prewind sessions",
		Args:    needs(0, 0),
		RunE: func(*cobra.Command, []string) error {
			home, err := claudecode.DefaultHome()
			if err != nil {
				return err
			}
			sessions, err := home.Sessions(".")
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(sessionsJSON{sessions})
			case len(sessions) == 0:
				a.out.Line(term.Plain, "No session in %s is for this folder or a parent. Run this where Claude Code ran, or set CLAUDE_CONFIG_DIR.", home.Dir)
			default:
				a.printSessions(sessions)
			}
			return nil
		},
	})
}

func (a *app) printSessions(sessions []claudecode.Summary) {
	rows := [][]string{{"SESSION", "LAST USED", "BACKUPS", "FIRST PROMPT"}}
	for _, s := range sessions {
		used, backups := s.Modified.Format(minuteLayout), "expire "+s.BackupsExpire.Format(minuteLayout)
		if s.Running {
			used = "running"
		}
		if s.BackupsExpire.IsZero() {
			backups = "none"
		} else if s.BackupsExpire.Before(time.Now()) {
			backups = "go at the next sweep"
		}
		rows = append(rows, []string{s.ID[:min(len(s.ID), 8)], used, backups, term.Brief(s.Opening, 60)})
	}
	a.out.Line(term.Bold, "%s in %s", term.Count(len(sessions), "session"), sessions[0].Folder)
	a.out.Table(term.Plain, rows)
}
