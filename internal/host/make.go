package host

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// MakeFolders makes a folder and those above it.
func MakeFolders(folder string, mode fs.FileMode) error {
	if info, err := os.Stat(Native(folder)); err == nil && info.IsDir() || folder == "/" {
		return nil
	}
	if err := MakeFolders(path.Dir(folder), mode); err != nil {
		return err
	}
	err := os.Mkdir(Native(folder), mode)
	if errors.Is(err, fs.ErrExist) && IsFolder(folder) {
		return nil // another process was quicker
	} else if err == nil {
		Inherit(Native(folder), path.Dir(folder))
	}
	return err
}

// Inherit gives what root has just made, by its native path, to the owner of a
// folder. Under sudo it would otherwise be closed to the user whose folder that is.
func Inherit(native, folder string) {
	if Me().User != 0 {
		return
	}
	if stat, _ := StatOf(folder); stat.Exists && stat.Owner.User != 0 {
		_ = os.Lchown(native, stat.Owner.User, stat.Owner.Group) // some disks have no owners
	}
}
