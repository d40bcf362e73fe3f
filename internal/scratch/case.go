package scratch

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// IgnoringCase makes a folder on a disk that ignores letter case. Where the usual
// disk minds it, root can mount an exFAT image, and anyone else skips the test.
func IgnoringCase(t testing.TB) string {
	dir := Dir(t)
	require.NoError(t, os.Mkdir(dir+"/disk", 0o755))
	if _, err := os.Stat(dir + "/DISK"); err == nil {
		return dir + "/disk"
	}
	mount := exec.CommandContext(t.Context(), "sh", "-ec", `truncate -s 64M image; mkfs.exfat image >&2; loop=$(losetup -f --show image)
mount.exfat-fuse "$loop" disk >&2 || { losetup -d "$loop"; exit 1; }; echo "$loop"`)
	mount.Dir = dir
	loop, err := mount.Output()
	if err != nil {
		t.Skip("this needs root, exfatprogs and exfat-fuse")
	}
	t.Cleanup(func() {
		require.NoError(t, exec.Command("umount", "--lazy", dir+"/disk").Run())
		require.NoError(t, exec.Command("losetup", "-d", strings.TrimSpace(string(loop))).Run())
	})
	return dir + "/disk"
}
