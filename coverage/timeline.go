package coverage

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
)

// Timeline is a session, with what is known of its files over time. Any goroutine may use it.
type Timeline struct {
	state checkpoint.State
	past  past
}

// past answers for a real session or a simulated one.
type past interface {
	// since lists the files that have changed since a prompt or may have, and some others, in order of path.
	since(prompt checkpoint.Prompt, others []string) []history.Difference
	// digest is a file's SHA-256, or empty if it cannot be read.
	digest(file history.File) string
	keeper(prompt checkpoint.Prompt, version history.Version) keeper
	notes(prompt checkpoint.Prompt) []history.Note
}

// keeper says who has some content.
type keeper struct {
	// git is set if a repository has it at its path.
	git *replay.Kept
	// gitFailed is set if that could not be asked.
	gitFailed bool
	// state is the id of the floor's state from the prompt, if there is one.
	state string
	// holder is a file that has it now.
	holder string
}

// New is for package claudecode: call its Session.Timeline. It makes the timeline of a real session, which has
// some id in a history. owns says which paths are its project's. Others count only if the session changed them.
func New(state checkpoint.State, session string, h *replay.History, owns func(path string) bool) Timeline {
	if h == nil || owns == nil {
		return Timeline{}
	}
	return Timeline{state, &recorded{History: h, session: session, owns: owns}}
}

type recorded struct {
	*replay.History
	session string
	owns    func(path string) bool
	digests sync.Map
}

func (r *recorded) start(prompt checkpoint.Prompt) time.Time {
	turn, ok := r.Turn(r.session, prompt.Number)
	if !ok {
		return prompt.Time
	}
	return turn.Start
}

func (r *recorded) since(prompt checkpoint.Prompt, others []string) []history.Difference {
	start, listed := r.start(prompt), map[string]bool{}
	all := slices.DeleteFunc(r.Between(start, time.Time{}), func(d history.Difference) bool {
		listed[d.Path] = r.owns(d.Path) || replay.MadeIn(d, r.session)
		return !listed[d.Path]
	})
	for _, name := range others {
		if !listed[name] {
			all, listed[name] = append(all, r.Compare(name, start, time.Time{})), true
		}
	}
	slices.SortFunc(all, func(a, b history.Difference) int { return strings.Compare(a.Path, b.Path) })
	return all
}

func (r *recorded) digest(file history.File) string {
	if digest, ok := r.digests.Load(file.ID); ok {
		return digest.(string)
	}
	hash := sha256.New()
	if file.Copy(hash) != nil {
		return ""
	}
	digest := hex.EncodeToString(hash.Sum(nil))
	r.digests.Store(file.ID, digest)
	return digest
}

func (r *recorded) keeper(prompt checkpoint.Prompt, version history.Version) keeper {
	k := keeper{state: r.SavedAt(r.start(prompt)), holder: r.Holder(version.File)}
	if kept, ok := r.InGit(version); ok {
		k.git = &kept
	} else if repo := r.Repo(version.Path); repo != nil {
		k.gitFailed = repo.Failure != nil
	}
	return k
}

func (r *recorded) notes(prompt checkpoint.Prompt) []history.Note {
	return r.NotesSince(r.start(prompt))
}
