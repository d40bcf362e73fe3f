//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// input is one column of a table.
type input struct {
	name  string
	files int
	work  func(*project)
	// states is how many the floor has.
	states int
}

func bySize() []input {
	long := func(name string, size int) input {
		return input{name: name, files: 120, work: one(func(s *session) {
			for s.size < size {
				s.turn(14)
			}
		})}
	}
	return []input{long("10 MB", 1e7), long("100 MB", 1e8), long("1 GB", 1e9)}
}

func byCount() []input {
	return []input{
		{name: "2,000 sessions", files: 120, work: func(p *project) {
			for range 2000 {
				p.record(turns(2, 4))
			}
		}},
		{name: "20,000 prompts", files: 10, work: one(turns(20_000, 1))},
		{name: "5,000 files", files: 5000, work: one(func(s *session) {
			for i, f := range s.files {
				if i%50 == 0 {
					s.ask()
				}
				s.edit(f)
			}
		})},
		{name: "500 states", files: 120, work: one(turns(50, 14)), states: 500},
	}
}

func one(work func(*session)) func(*project) { return func(p *project) { p.record(work) } }

func turns(count, calls int) func(*session) {
	return func(s *session) {
		for range count {
			s.turn(calls)
		}
	}
}

// write makes the input in a home: a repository with one commit, and the sessions that have changed it since.
func (in input) write(home, prewind string) error {
	p := newProject(home, in.files)
	p.saveFiles()
	commit := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm start")
	date := p.clock.Format(time.RFC3339)
	commit.Dir, commit.Env, commit.Stderr = p.folder, append(environment(home), "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date), os.Stderr
	if err := commit.Run(); err != nil {
		return err
	}
	in.work(p)
	p.saveFiles()
	for i := range in.states {
		f := p.files[i%len(p.files)]
		p.save(p.folder+"/"+f.name, fmt.Sprintf("%s// by hand, %d\n", f.text, i), time.Now())
		if _, err := (place{prewind, home}).output("floor", "save"); err != nil {
			return err
		}
	}
	return p.err
}

func environment(home string) []string { return []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")} }

// place is where prewind runs.
type place struct{ prewind, home string }

func (p place) command(arguments ...string) *exec.Cmd {
	command := exec.Command(p.prewind, arguments...)
	command.Dir, command.Env = p.home+"/project", environment(p.home)
	return command
}

func (p place) output(arguments ...string) ([]byte, error) {
	command := p.command(arguments...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("prewind %s: %w", strings.Join(arguments, " "), err)
	}
	return output, nil
}
