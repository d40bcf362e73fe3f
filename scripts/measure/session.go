//go:build unix

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/internal/transcript"
)

// project is a home with a working tree, on which generated sessions work one after another.
type project struct {
	home, folder string
	random       *rand.Rand
	clock        time.Time
	ids          int
	// source is what files and outputs are cut from.
	source string
	files  []*file
	// err is the first error in writing.
	err error
}

type file struct {
	name, text string
	changed    time.Time
}

func newProject(home string, files int) *project {
	p := &project{home: home, folder: home + "/project", random: rand.New(rand.NewPCG(1, 2)), clock: time.Now().AddDate(0, 0, -20)}
	var source strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&source, "func (c *Conn) read%d(p []byte) (int, error) {\n\treturn c.call(\"read\", p, %d)\n}\n\n", i, p.random.Int())
	}
	p.source = source.String()
	for i := range files {
		text := fmt.Sprintf("// file %d, revision 0\n%s", i, p.lines(16<<10))
		p.files = append(p.files, &file{fmt.Sprintf("pkg%d/file%d.go", i%50, i), text, p.clock})
	}
	return p
}

// lines is some text with about a mean length.
func (p *project) lines(mean int) string {
	start := p.random.IntN(len(p.source) - 2*mean)
	return p.source[start:][:p.random.IntN(2*mean)] + "\n"
}

func (p *project) save(path, text string, at time.Time) {
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644), os.Chtimes(path, at, at))
	p.err = cmp.Or(p.err, err)
}

func (p *project) saveFiles() {
	for _, f := range p.files {
		p.save(p.folder+"/"+f.name, f.text, f.changed)
	}
}

func (p *project) newID() string {
	p.ids++
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", p.ids, p.ids)
}

func (p *project) now() string {
	p.clock = p.clock.Add(time.Second)
	return p.clock.UTC().Format("2006-01-02T15:04:05.000Z")
}

// session is a transcript under way. Its ids and entries are JSON.
type session struct {
	*project
	id             string
	out            *bufio.Writer
	size           int
	parent, prompt string
	tracked        []*file
	entries        map[*file]string
	versions       map[*file]int
	edited         map[*file]bool // since their last backup
}

// record writes a session, which does some work and then loses a file.
func (p *project) record(work func(*session)) {
	s := &session{project: p, id: p.newID(), parent: "null", entries: map[*file]string{}, versions: map[*file]int{}, edited: map[*file]bool{}}
	path := filepath.Join(p.home, ".claude", "projects", transcript.Slug(p.folder), s.id+".jsonl")
	p.save(path, "", p.clock)
	out, err := os.Create(path)
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return
	}
	s.out = bufio.NewWriterSize(out, 1<<20)
	work(s)
	notes := &file{name: "notes-" + s.id[:8] + ".md", text: "the notes of " + s.id + "\n"}
	s.call("Write", fmt.Sprintf(`{"file_path":%s,"content":%s}`, s.pathOf(notes), quote(notes.text)), `"Written."`, `{"type":"create"}`)
	s.run("rm "+notes.name, "")
	p.err = cmp.Or(p.err, s.out.Flush(), out.Close(), os.Chtimes(path, p.clock, p.clock))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // any ASCII can be
	return string(quoted)
}

func (s *session) pathOf(f *file) string { return quote(s.folder + "/" + f.name) }

func (s *session) line(format string, arguments ...any) {
	written, _ := fmt.Fprintf(s.out, format+"\n", arguments...) // Flush has the error
	s.size += written
}

func (s *session) message(role, content, more string) {
	id := quote(s.newID())
	s.line(`{"parentUuid":%s,"isSidechain":false,"type":%q,"message":{"role":%[2]q,"content":%s},"uuid":%s,"timestamp":%q,%s"cwd":%s,"sessionId":%q,"version":"2.1.358"}`,
		s.parent, role, content, id, s.now(), more, quote(s.folder), s.id)
	s.parent = id
}

func (s *session) ask() {
	s.message("user", quote(fmt.Sprint("go on with step ", s.ids)), "")
	s.prompt = s.parent
	entries := make([]string, len(s.tracked))
	for i, f := range s.tracked {
		if s.edited[f] {
			s.backUp(f)
		}
		entries[i] = `"` + f.name + `":` + s.entries[f]
	}
	clear(s.edited)
	s.line(`{"type":"file-history-snapshot","messageId":%s,"snapshot":{"messageId":%[1]s,"trackedFileBackups":{%s}},"isSnapshotUpdate":false}`,
		s.prompt, strings.Join(entries, ","))
}

func (s *session) backUp(f *file) {
	s.versions[f]++
	name := fmt.Sprintf("%x@v%d", filepath.Base(f.name), s.versions[f])
	s.save(filepath.Join(s.home, ".claude", "file-history", s.id, name), f.text, s.clock)
	s.entries[f] = fmt.Sprintf(`{"backupFileName":%q,"version":%d,"backupTime":%q,"realParentDir":%s}`,
		name, s.versions[f], s.clock.UTC().Format(time.RFC3339Nano), quote(filepath.Dir(s.folder+"/"+f.name)))
}

func (s *session) call(tool, input, shown, result string) {
	id := "toolu_" + s.newID()
	s.message("assistant", fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":%q,"input":%s}]`, id, tool, input), "")
	s.message("user", fmt.Sprintf(`[{"tool_use_id":%q,"type":"tool_result","content":%s}]`, id, shown), `"toolUseResult":`+result+",")
}

func (s *session) run(command, output string) {
	output = quote(output)
	s.call("Bash", `{"command":`+quote(command)+`}`, output, `{"stdout":`+output+`}`)
}

func (s *session) read(f *file) {
	text := quote(f.text)
	s.call("Read", `{"file_path":`+s.pathOf(f)+`}`, text, fmt.Sprintf(`{"type":"text","file":{"filePath":%s,"content":%s,"numLines":%d,"startLine":1,"totalLines":%[3]d}}`,
		s.pathOf(f), text, strings.Count(f.text, "\n")+1))
}

// edit changes a file's first line.
func (s *session) edit(f *file) {
	if s.entries[f] == "" {
		s.backUp(f)
		s.tracked = append(s.tracked, f)
		s.line(`{"type":"file-history-delta","messageId":%s,"snapshotMessageId":%s,"trackingPath":%q,"backup":%s}`, s.parent, s.prompt, f.name, s.entries[f])
	}
	old, rest, _ := strings.Cut(f.text, "\n")
	first := fmt.Sprintf("// %s, revision %d", f.name, s.ids)
	s.call("Edit", fmt.Sprintf(`{"file_path":%s,"old_string":%q,"new_string":%q}`, s.pathOf(f), old, first), `"Updated."`,
		fmt.Sprintf(`{"filePath":%s,"oldString":%q,"newString":%q}`, s.pathOf(f), old, first))
	f.text, f.changed, s.edited[f] = first+"\n"+rest, s.clock.Add(-time.Second/2), true
}

// status is `git status --short`, for a session that began on a clean tree.
func (s *session) status() {
	var output strings.Builder
	for _, f := range s.tracked {
		output.WriteString(" M " + f.name + "\n")
	}
	s.run("git status --short", output.String())
}

// turn is a prompt and some calls, of which a quarter are edits.
func (s *session) turn(calls int) {
	s.ask()
	for range calls {
		switch f, roll := s.files[s.random.IntN(len(s.files))], s.random.IntN(100); {
		case roll < 25:
			s.edit(f)
		case roll < 55:
			s.read(f)
		case roll < 85:
			s.run(fmt.Sprintf("grep -rn read%d %s | head -40", s.ids, filepath.Dir(f.name)), s.lines(2<<10))
		case roll < 99 || len(s.tracked) < len(s.files):
			s.run(fmt.Sprintf("go test -run Read%d ./%s", s.ids, filepath.Dir(f.name)), s.lines(1<<10))
		default:
			s.status()
		}
	}
}
