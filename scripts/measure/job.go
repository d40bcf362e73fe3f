//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

// jobs are the rows of a table. Those that would change files stop at their question.
func jobs() []string {
	return []string{
		"sessions", "status", "list", "predict PROMPT --json", "predict PROMPT", "coverage", "coverage --html PAGE",
		"log FILE", "show VERSION", "log -S TEXT", "log", "log --json", "lost", "diff PROMPT",
		"recover", "restore PROMPT", "revert PROMPT --markers", "undo", "floor list", "floor diff latest",
	}
}

// placeholders are what the words in capitals stand for. PROMPT is the oldest that can be restored.
func (p place) placeholders() (map[string]string, error) {
	var plan struct {
		Prompt struct {
			Number int `json:"number"`
		} `json:"prompt"`
	}
	var log struct {
		Versions []struct {
			ID string `json:"id"`
		} `json:"versions"`
	}
	const name = "pkg7/file7.go"
	if err := errors.Join(p.decode(&plan, "coverage"), p.decode(&log, "log", name)); err != nil {
		return nil, err
	} else if len(log.Versions) < 2 {
		return nil, errors.New("the log of " + name + " lacks its versions")
	}
	return map[string]string{
		"PROMPT": strconv.Itoa(plan.Prompt.Number), "VERSION": log.Versions[len(log.Versions)/2].ID,
		"FILE": name, "TEXT": name + ", revision", "PAGE": p.home + "/page.html",
	}, nil
}

func (p place) decode(document any, arguments ...string) error {
	output, err := p.output(append(arguments, "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(output, document)
}

// measure gives a command's time and peak memory, as a cell of a table.
func (o options) measure(ctx context.Context, p place, arguments []string) (string, error) {
	var times []time.Duration
	var peak int64
	for range max(o.runs, 1) {
		var complaint bytes.Buffer
		command, start := p.command(arguments...), time.Now()
		command.Stderr = &complaint
		err := command.Run()
		took := time.Since(start)
		if ctx.Err() != nil {
			return "", ctx.Err()
		} else if err != nil && !strings.Contains(complaint.String(), "--yes") {
			return "", fmt.Errorf("prewind %s: %w: %s", strings.Join(arguments, " "), err, &complaint)
		}
		if o.cpu {
			took = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}
		times, peak = append(times, took), max(peak, peakOf(command.ProcessState.SysUsage().(*syscall.Rusage)))
	}
	slices.Sort(times)
	median := times[len(times)/2]
	if median < 100*time.Millisecond {
		return fmt.Sprintf("%d ms, %d MiB", median.Milliseconds(), peak>>20), nil
	}
	return fmt.Sprintf("%.2f s, %d MiB", median.Seconds(), peak>>20), nil
}

// peakOf is the most memory that was resident, in bytes.
func peakOf(usage *syscall.Rusage) int64 {
	if runtime.GOOS == "darwin" {
		return int64(usage.Maxrss) //nolint:unconvert // it is narrower on some systems
	}
	return int64(usage.Maxrss) << 10 //nolint:unconvert // the same
}
