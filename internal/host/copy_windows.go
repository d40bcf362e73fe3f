package host

import (
	"cmp"
	"io"

	"github.com/prewind/prewind/checkpoint"
)

// CopyFile writes out a regular file's bytes. It follows no symlink at the path.
func CopyFile(to io.Writer, name string) error {
	if stat, err := StatOf(name); err != nil || stat.Kind() != checkpoint.File {
		return cmp.Or(err, errNotRegular)
	}
	file, info, err := Open(Native(name))
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(to, file, info.Size())
	return err
}
