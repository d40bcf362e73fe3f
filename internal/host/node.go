package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/sibling"
)

var modelInternals = checkpoint.Internal(sibling.Key{})

// Lstat describes what is at a path, without reading a file's content.
func Lstat(name string) checkpoint.Node {
	native := Native(name)
	info, err := os.Lstat(native)
	if err != nil {
		if pathname.Windows(name) && runtime.GOOS == "windows" && filepath.VolumeName(native+`\`) == "" {
			return checkpoint.Node{Kind: checkpoint.Folder, Mode: 0o555} // the part of a UNC path above its share
		}
		return checkpoint.Node{}
	}
	node := checkpoint.Node{Kind: checkpoint.Special, Mode: info.Mode().Perm(), ModTime: info.ModTime()}
	switch info.Mode().Type() {
	case 0:
		node.Kind, node.Content = checkpoint.File, modelInternals.Unread(info.Size())
		if inode, links := hardLinks(native, info); links > 1 {
			node.Inode, node.Links = inode, links
		}
	case fs.ModeDir:
		node.Kind = checkpoint.Folder
	case fs.ModeSymlink, fs.ModeIrregular: // Windows calls a junction irregular
		if target, err := os.Readlink(native); err == nil {
			if node.Kind, node.Target = checkpoint.Symlink, target; filepath.Separator != '/' {
				if node.Target = filepath.ToSlash(target); filepath.IsAbs(target) {
					node.Target = pathname.From("", target)
				}
			}
		}
	}
	return node
}

// Read describes what is at a path, with a file's digest and what this user
// may really do there.
func Read(name string) checkpoint.Node {
	node := Lstat(name)
	switch node.Kind {
	case checkpoint.File:
		node.Access = access(Native(name), node, checkpoint.CanWrite)
		if content, err := digest(name); err == nil {
			node.Content, node.Access = content, node.Access|checkpoint.CanRead
		}
	case checkpoint.Folder:
		node.Access = access(Native(name), node, checkpoint.CanWrite) | access(Native(name), node, checkpoint.CanSearch)
	default:
	}
	return node
}

// Walk visits everything under a folder, on every core and in no order. It
// follows no link, and enters a folder only if visit returns true for it. Its
// error is the first folder that could not be read; the rest are still visited.
func Walk(ctx context.Context, folder string, visit func(name string, entry fs.DirEntry) bool) error {
	var first atomic.Pointer[error]
	for level := []string{folder}; len(level) > 0 && ctx.Err() == nil; {
		found := make([][]string, len(level))
		parallel.Each(len(level), func(i int) {
			entries, err := os.ReadDir(Native(level[i]))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				first.CompareAndSwap(nil, &err)
			}
			for _, entry := range entries {
				if name := path.Join(level[i], entry.Name()); ctx.Err() == nil && visit(name, entry) && entry.IsDir() {
					found[i] = append(found[i], name)
				}
			}
		})
		level = slices.Concat(found...)
	}
	if err := first.Load(); err != nil {
		return errors.Join(*err, ctx.Err())
	}
	return ctx.Err()
}

var errNotRegular = errors.New("it is not a regular file")

// Open opens a regular file by its native path. It does not hang on a FIFO.
func Open(native string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(native, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", native)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// ReadFile reads a regular file of at most limit bytes, by its native path.
func ReadFile(native string, limit int64) ([]byte, error) {
	file, info, err := Open(native)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", native, limit)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func digest(name string) (checkpoint.Content, error) {
	file, _, err := Open(Native(name))
	if err != nil {
		return checkpoint.Content{}, err
	}
	defer file.Close()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	hash := sha256.New()
	// Hiding the file's WriteTo makes the copy use this buffer.
	size, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer[:])
	return modelInternals.Digest([sha256.Size]byte(hash.Sum(nil)), size), err
}

// SameFolder reports whether two native paths are spelt alike, or differ only
// in ways that this file system ignores, such as case.
func SameFolder(a, b string) bool {
	if a == b {
		return true
	}
	one, err := os.Lstat(a)
	other, otherErr := os.Lstat(b)
	return err == nil && otherErr == nil && os.SameFile(one, other)
}
