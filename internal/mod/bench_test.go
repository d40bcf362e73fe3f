package mod_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

// BenchmarkRewind times all that the mod adds to a rewind among 50,000 committed files, beside `git status`.
func BenchmarkRewind(b *testing.B) {
	d := deskWith(b, `for m in $(seq 500); do mkdir m$m; (cd m$m; seq $m $((m + 99)) | split -l1); done; sleep 1`)
	d.turn("tidy", func() {
		d.Write("a.txt", "a1\n")
		d.Bash("rm notes.txt m1/xaa; echo x > made.txt")
	})
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			scratch.Shell(b, d.Project, "git --no-optional-locks status --porcelain")
		}
	})
	b.Run("mod", func(b *testing.B) {
		for b.Loop() {
			require.Contains(b, d.rewind("2", func() { scratch.Write(b, d.Project+"/a.txt", "a0\n") }, d.noQuestion), "notes.txt")
			b.StopTimer()
			d.undo()
			b.StartTimer()
		}
	})
}
