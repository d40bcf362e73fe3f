package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
)

// Status is how a working tree differs from its commit. Paths are absolute.
type Status struct {
	Head string // a commit id; empty before the first commit
	// Changed has the tracked paths whose file or staged version may differ from
	// the commit, with what is staged for them.
	Changed Entries
	// Staged are those of them whose staged version differs from the commit, and
	// Unstaged those whose file may differ from the staged version.
	Staged, Unstaged map[string]bool
	// Untracked and Ignored are files, and with a closing slash, folders that git
	// did not enter: nested repositories, and ignored ones.
	Untracked, Ignored []string
	// Submodules are the paths that are recorded as other repositories.
	Submodules []string
}

// Status looks at the whole working tree, or at least at some paths. It runs none
// of the user's filters, so a file that needs one may count as changed.
func (r Repo) Status(ctx context.Context, names ...string) (Status, error) {
	status, limit := Status{Changed: Entries{}, Staged: map[string]bool{}, Unstaged: map[string]bool{}}, r.limit(names)
	// `git status` says nothing of submodules' files, nor of files that it was
	// told to assume unchanged. The index names both.
	var unusual []string
	var indexErr error
	var listing sync.WaitGroup
	listing.Go(func() { unusual, indexErr = r.unusualEntries(ctx, limit) })
	output, err := r.Unfiltered(ctx).Run(ctx, append([]string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all"}, limit...)...)
	if listing.Wait(); err != nil {
		return status, err
	}
	for _, record := range Fields(output) {
		kind, rest, _ := strings.Cut(record, " ")
		switch kind {
		case "#":
			if commit, ok := strings.CutPrefix(rest, "branch.oid "); ok && commit != "(initial)" {
				status.Head = commit
			}
		case "?":
			status.Untracked = append(status.Untracked, strings.TrimSuffix(r.Dir, "/")+"/"+rest)
		case "!":
			status.Ignored = append(status.Ignored, strings.TrimSuffix(r.Dir, "/")+"/"+rest)
		case "1":
			if fields := strings.SplitN(rest, " ", 8); len(fields) == 8 {
				name := path.Join(r.Dir, fields[7])
				status.Changed[name], status.Staged[name], status.Unstaged[name] = entry(fields[3], fields[6]), fields[0][0] != '.', fields[0][1] != '.'
			}
		case "u":
			if fields := strings.SplitN(rest, " ", 10); len(fields) == 10 {
				name := path.Join(r.Dir, fields[9])
				status.Changed[name], status.Unstaged[name] = Entry{}, true
			}
		}
	}
	for _, record := range unusual {
		details, name, _ := strings.Cut(record, "\t")
		if name = path.Join(r.Dir, name); record[2:8] == ModeSubmodule {
			status.Submodules = append(status.Submodules, name)
		} else if _, ok := status.Changed[name]; !ok {
			// A sparse checkout marks the files that it leaves out in the same way.
			if record[0] != 'S' || host.Lstat(name).Kind != checkpoint.Absent {
				status.Changed[name], status.Unstaged[name] = Entry{record[2:8], strings.Fields(details)[2]}, true
			}
		}
	}
	return status, indexErr
}

// unusualEntries lists the index's records that are not plain, watched files. It
// drops the rest as they come, since they run to megabytes.
func (r Repo) unusualEntries(ctx context.Context, limit []string) (records []string, err error) {
	var complaints strings.Builder
	command := r.Command(ctx, append([]string{"ls-files", "-v", "--stage", "-z"}, limit...)...)
	command.Stderr = &complaints
	pipe, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, Explain(err, "ls-files", "")
	}
	reader := bufio.NewReaderSize(pipe, 1<<17)
	for err == nil {
		var record []byte
		if record, err = reader.ReadSlice(0); err == nil && len(record) > 9 && (record[0] != 'H' || string(record[2:8]) == ModeSubmodule) {
			records = append(records, string(record[:len(record)-1]))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	err = cmp.Or(err, pipe.Close()) // so that git ends even if reading failed
	err = cmp.Or(err, command.Wait())
	return records, Explain(err, "ls-files", complaints.String())
}

// Unfiltered returns the repository with the user's filters switched off.
func (r Repo) Unfiltered(ctx context.Context) Repo {
	keys, _ := r.Run(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`) // it fails when there are none
	for _, key := range Fields(keys) {
		filter := key[:strings.LastIndexByte(key, '.')]
		r.Config = append(r.Config[:len(r.Config):len(r.Config)], filter+".clean=", filter+".process=", filter+".required=false")
	}
	return r
}
