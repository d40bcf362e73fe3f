package conform

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/spec"
)

//go:embed boundaries/*.scenario
var boundaryFiles embed.FS

// boundaries are the edges that a random session seldom finds. The cap comes first.
func boundaries() (scenarios []spec.Scenario, err error) {
	names, _ := fs.Glob(boundaryFiles, "boundaries/*") // the pattern is sound
	for _, name := range names {
		text, _ := boundaryFiles.ReadFile(name) // it was just listed
		scenario, err := spec.Parse(strings.TrimSuffix(path.Base(name), ".scenario"), string(text))
		if err != nil {
			return nil, err
		}
		scenarios = append(scenarios, scenario)
	}
	for _, contents := range awkwardContents() {
		scenarios = append(scenarios, contentBoundary(contents))
	}
	for _, name := range awkwardNames() {
		scenarios = append(scenarios, pathsBoundary("name "+name, name, "in/"+name+"/a.txt"))
	}
	var many []string
	for i := range 33 {
		many = append(many, fmt.Sprintf("f%d.txt", i))
	}
	return append(scenarios,
		pathsBoundary("names-alike", "a.txt", "a.md", "a", "d/a.txt", "d_a.txt", "d-a.txt", "da.txt", "d/d/a.txt"),
		pathsBoundary("names-differing-by-case", "a.txt", "A.txt", "d/b.txt", "D/b.txt"),
		pathsBoundary("names-many", many...),
	), nil
}

func restoreTo(prompt int) spec.Step {
	return spec.Step{Verb: spec.Rewind, Number: prompt, Words: []string{"code"}}
}

// contentBoundary has one twin in a first backup, the other in a checkpoint's, and restores each over the other.
func contentBoundary(t twins) spec.Scenario {
	write := func(content string) spec.Step {
		if canWrite(spec.Edit, content) {
			return withContent(spec.Edit, "a.txt", content)
		}
		return spec.Step{Verb: spec.Bash, By: checkpoint.Main, Commands: []spec.Step{withContent(spec.Overwrite, "a.txt", content)}}
	}
	prompt := spec.Step{Verb: spec.Prompt}
	return spec.Scenario{Name: "content-" + t.name, Steps: []spec.Step{
		withContent(spec.File, "a.txt", t.one),
		prompt, {Verb: spec.Edit, Path: "a.txt", Text: "edited"}, write(t.other),
		prompt, write(t.one),
		prompt,
		restoreTo(2), restoreTo(3), restoreTo(2), restoreTo(1),
	}}
}

// pathsBoundary gives each of some paths contents of its own, and has restores write, delete and make them.
func pathsBoundary(name string, paths ...string) spec.Scenario {
	var steps []spec.Step
	for _, text := range []string{"created", "edited"} {
		steps = append(steps, spec.Step{Verb: spec.Prompt})
		for i, path := range paths {
			steps = append(steps, spec.Step{Verb: spec.Edit, Path: path, Text: fmt.Sprint(text, i)})
		}
	}
	return spec.Scenario{Name: name, Steps: append(steps, restoreTo(2), restoreTo(1), restoreTo(2))}
}
