package claudecode

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/jsonfile"
)

// Process says where a restore would run, which decides the checkpoints it has.
type Process string

// The choices of process. The empty string is Auto.
const (
	Auto    Process = "auto"    // Live if a process has the session open, or else Resumed
	Live    Process = "live"    // the process that wrote the end of the transcript
	Resumed Process = "resumed" // a new process that resumes the session
)

func (p Process) check() error {
	if !slices.Contains([]Process{"", Auto, Live, Resumed}, p) {
		return fmt.Errorf("unknown process %q: choose live, resumed or auto", p)
	}
	return nil
}

// running returns when each process that is alive started, by its session.
func (h Home) running() map[string]time.Time {
	started, dir := map[string]time.Time{}, filepath.Join(h.Dir, "sessions")
	entries, _ := os.ReadDir(dir) // no folder, no processes
	for _, entry := range entries {
		// The folder holds other files, which are none of prewind's business.
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		pid, err := strconv.Atoi(name)
		if !ok || err != nil || !host.Alive(pid) {
			continue
		}
		var process struct {
			Session string `json:"sessionId"`
			Started int64  `json:"startedAt"`
		}
		if jsonfile.Read(filepath.Join(dir, entry.Name()), &process) == nil {
			started[process.Session] = time.UnixMilli(process.Started)
		}
	}
	return started
}

// Running lists the sessions that a process has open in a folder, or else in its nearest parent that has any, newest first.
func (h Home) Running(folder string) []Summary {
	if len(h.running()) == 0 {
		return nil
	}
	sessions, _ := h.Sessions(folder) // opening one reports any trouble
	return slices.DeleteFunc(sessions, func(s Summary) bool { return !s.Running })
}

// HasSession reports whether a session with some id has a transcript yet.
func (h Home) HasSession(id string) bool {
	_, err := h.findByID(id)
	return id != "" && err == nil
}
