package hook

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// launched is the folder that Claude Code was started in.
func (h Hook) launched(p payload) string { return pathname.From("", cmp.Or(h.Project, p.Cwd)) }

// base is the folder that the session belongs to now. No hook is told of `/cd` or of a
// worktree, but both file the transcript under the new folder's name.
func (h Hook) base(p payload) string {
	launched, filed := h.launched(p), filepath.Base(filepath.Dir(p.Transcript))
	isFiled := func(folder string) bool {
		slug := transcript.Slug(pathname.Display(folder))
		return slug == filed || len(slug) == transcript.LongestSlug && strings.HasPrefix(filed, slug)
	}
	if p.Transcript == "" || isFiled(launched) {
		return launched
	}
	for last, folder := "", pathname.From("", p.Cwd); folder != last; last, folder = folder, path.Dir(folder) {
		if isFiled(folder) {
			return folder
		}
	}
	return launched
}
