//go:build unix

// Command measure prints the command-line tables of docs/performance.md. It builds prewind,
// generates sessions in a temporary folder, which takes 1.5 GB, and runs each command on them.
//
//	go run ./scripts/measure
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

type options struct {
	prewind, only, write string
	runs                 int
	cpu                  bool
}

func main() {
	var o options
	flag.StringVar(&o.prewind, "prewind", "", "measure this `program`, and build none")
	flag.StringVar(&o.only, "only", "", "take only the inputs with this `text` in their name")
	flag.StringVar(&o.write, "write", "", "measure nothing, and write the input that -only names into this `home`")
	flag.IntVar(&o.runs, "runs", 3, "take the median time of this many runs, and their highest peak")
	flag.BoolVar(&o.cpu, "cpu", false, "give processor time, which a busy machine changes less")
	flag.Parse()
	if err := o.run(); err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func (o options) run() error {
	if o.write != "" {
		all := slices.Concat(bySize(), byCount())
		at := slices.IndexFunc(all, func(in input) bool { return in.name == o.only })
		if at < 0 {
			return fmt.Errorf("no input is called %q", o.only)
		}
		return all[at].write(o.write, o.prewind)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // so that the folder is removed
	defer stop()
	folder, err := os.MkdirTemp("", "prewind-measure")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it is temporary
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return err
	}
	if o.prewind == "" {
		o.prewind = folder + "/prewind"
		err = runAloud(ctx, "go", "build", "-o", o.prewind, "github.com/prewind/prewind/cmd/prewind")
	} else {
		o.prewind, err = filepath.Abs(o.prewind)
	}
	if err != nil {
		return err
	}
	for _, inputs := range [][]input{bySize(), byCount()} {
		inputs = slices.DeleteFunc(inputs, func(in input) bool { return !strings.Contains(in.name, o.only) })
		if err := o.printTable(ctx, inputs, place{o.prewind, folder + "/home"}); err != nil {
			return err
		}
	}
	return nil
}

func runAloud(ctx context.Context, program string, arguments ...string) error {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stderr = os.Stderr
	return command.Run()
}

func (o options) printTable(ctx context.Context, inputs []input, p place) error {
	if len(inputs) == 0 {
		return nil
	}
	rows := [][]string{{"Command"}, {"---"}}
	for _, job := range jobs() {
		rows = append(rows, []string{"`" + job + "`"})
	}
	for _, in := range inputs {
		cells, err := o.column(ctx, in, p)
		if err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
		for i, cell := range append([]string{in.name, "---"}, cells...) {
			rows[i] = append(rows[i], cell)
		}
	}
	for _, row := range rows {
		fmt.Println("|", strings.Join(row, " | "), "|")
	}
	fmt.Println()
	return nil
}

func (o options) column(ctx context.Context, in input, p place) (cells []string, _ error) {
	fmt.Fprintln(os.Stderr, "measuring", in.name)
	defer os.RemoveAll(p.home) //nolint:errcheck // it is temporary
	// Another process writes it, since on Linux a child's peak starts from its parent's.
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := runAloud(ctx, self, "-write", p.home, "-only", in.name, "-prewind", p.prewind); err != nil {
		return nil, err
	}
	words, err := p.placeholders()
	if err != nil {
		return nil, err
	}
	for _, job := range jobs() {
		if job == "undo" { // which needs something to undo
			if _, err := p.output("recover", words["VERSION"], "--yes"); err != nil {
				return nil, err
			}
		}
		arguments := strings.Fields(job)
		for i, word := range arguments {
			if value, ok := words[word]; ok {
				arguments[i] = value
			}
		}
		cell, err := o.measure(ctx, p, arguments)
		if err != nil {
			return nil, err
		}
		cells = append(cells, cell)
	}
	return cells, nil
}
