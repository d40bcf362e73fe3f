package hook

import (
	"crypto/sha256"
	"fmt"

	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/pathname"
)

// notes are where the hook remembers things between calls. The store deletes those that have grown old.
func (h Hook) notes() *objects.DB { return objects.Open(pathname.From("", h.Store.GitDir())) }

func noteName(kind, about string) string {
	return fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(about)))
}

// firstTime reports whether this is the first call with some text, as far as can be remembered.
func (h Hook) firstTime(text string) bool {
	isNew, _ := h.notes().AppendNote(noteName("seen", text), nil)
	return isNew
}
