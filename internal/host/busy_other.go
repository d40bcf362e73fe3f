//go:build unix && !linux

package host

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// openForWriting asks lsof, which lists each file's access as "aw" or "au", then its name.
func openForWriting(names []string) (open []string) {
	ctx, stop := context.WithTimeout(context.Background(), 10*time.Second)
	defer stop()
	for some := range slices.Chunk(names, 500) {
		// It fails whenever one of the files is not open.
		output, _ := exec.CommandContext(ctx, "lsof", append([]string{"-w", "-F", "an", "--"}, some...)...).Output()
		writing := false
		for field := range strings.SplitSeq(string(output), "\n") {
			if name, ok := strings.CutPrefix(field, "n"); ok && writing {
				open = append(open, name)
			}
			writing = field == "aw" || field == "au"
		}
	}
	return open
}
