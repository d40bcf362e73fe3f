package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prewind/prewind/internal/oid"
)

// ErrMissing is the error for an object that a repository does not have.
var ErrMissing = errors.New("git no longer has it")

// Reader reads a repository's objects through one git process, which it starts
// when needed and ends when idle. Any goroutine may use it.
type Reader struct {
	repo Repo

	mutex   sync.Mutex
	process *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
	idle    *time.Timer
}

// Reader returns a reader of the repository's objects.
func (r Repo) Reader() *Reader { return &Reader{repo: r} }

// Read calls use with an object's kind, size and bytes. They are not checked against the id.
func (r *Reader) Read(id string, use func(kind string, size int64, data io.Reader) error) error {
	if !oid.Valid(id) {
		return ErrMissing
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	err := r.read(id, use)
	if err != nil && !errors.Is(err, ErrMissing) {
		r.stop() // its output is at an unknown place
	}
	if r.idle == nil {
		r.idle = time.AfterFunc(time.Hour, func() {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.stop()
		})
	}
	r.idle.Reset(200 * time.Millisecond)
	return err
}

// Copy writes an object's bytes out, and fails unless they match their id.
func (r *Reader) Copy(to io.Writer, id string) error {
	return r.Read(id, func(kind string, size int64, data io.Reader) error { return oid.Copy(to, data, id, kind, size) })
}

func (r *Reader) read(id string, use func(kind string, size int64, data io.Reader) error) error {
	if err := r.start(); err != nil {
		return Explain(err, "cat-file", "")
	}
	_, err := io.WriteString(r.ask, id+"\n")
	header, readErr := r.answers.ReadString('\n')
	if err != nil || readErr != nil {
		return fmt.Errorf("git cannot read its object %.12s", id)
	}
	fields := strings.Fields(header) // id, kind and size
	if len(fields) != 3 {
		return ErrMissing
	}
	size, _ := strconv.ParseInt(fields[2], 10, 64)
	data := &io.LimitedReader{R: r.answers, N: size}
	if err := use(fields[1], size, data); err != nil {
		return err
	}
	_, err = r.answers.Discard(int(data.N) + 1)
	return err
}

func (r *Reader) start() error {
	if r.process != nil {
		return nil
	}
	process := r.repo.Command(context.Background(), "cat-file", "--batch")
	ask, err := process.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	r.process, r.ask, r.answers = process, ask, bufio.NewReaderSize(answers, 64<<10)
	return nil
}

func (r *Reader) stop() {
	if r.process != nil {
		_ = r.process.Process.Kill() // it only reads
		_ = r.process.Wait()
		r.process = nil
	}
}

// Sizes gives the size of each of some objects that the repository has.
func (r Repo) Sizes(ctx context.Context, ids []string) (map[string]int64, error) {
	sizes := make(map[string]int64, len(ids))
	if len(ids) == 0 {
		return sizes, nil
	}
	answers, err := r.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
	for line := range strings.Lines(answers) {
		id, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size, err := strconv.ParseInt(text, 10, 64); err == nil {
			sizes[id] = size
		}
	}
	return sizes, err
}
