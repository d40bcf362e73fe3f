package host

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/prewind/prewind/internal/pathname"
)

// openForWriting reads what other processes have open, as far as this user may see.
func openForWriting(names []string) (open []string) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	own := "/proc/" + strconv.Itoa(os.Getpid())
	for _, link := range links {
		target, _ := os.Readlink(link)
		if !wanted[target] || pathname.Within(own, link) {
			continue
		}
		// The link's own permissions tell how the file was opened.
		if info, err := os.Lstat(link); err == nil && info.Mode()&0o200 != 0 {
			open = append(open, target)
		}
	}
	return open
}
