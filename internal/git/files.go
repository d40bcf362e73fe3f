package git

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
)

// File is what an entry says of its path, less the content.
func (e Entry) File() history.File {
	switch {
	case !e.Blob():
		return history.File{}
	case e.Mode == ModeSymlink:
		return history.File{Kind: checkpoint.Symlink}
	case e.Mode == ModeExecutable:
		return history.File{Kind: checkpoint.File, Mode: history.ExecutableBit, KnownMode: history.ExecutableBit}
	}
	return history.File{Kind: checkpoint.File, KnownMode: history.ExecutableBit}
}

// Files gives the files that some entries stand for. With checkout they are as a
// checkout would write them, which may run the user's filters. Without, they are the blobs' own bytes.
func (r Repo) Files(ctx context.Context, entries Entries, checkout bool) (map[string]history.File, []history.Problem) {
	names := slices.Sorted(maps.Keys(entries))
	ids, relative := make([]string, len(names)), make([]string, len(names))
	for i, name := range names {
		ids[i], relative[i] = entries[name].ID, r.Relative(name)
	}
	sizes, err := r.Sizes(ctx, ids)
	conversions := make([]Conversion, len(names))
	if checkout && len(names) > 0 && err == nil {
		conversions, err = r.conversions(ctx, relative)
	}
	reader, files, failures := r.Reader(), make([]history.File, len(names)), make([]error, len(names))
	parallel.Each(len(names), func(i int) {
		size, present := sizes[ids[i]]
		raw := func(to io.Writer) error { return reader.Copy(to, ids[i]) }
		files[i] = entries[names[i]].File()
		switch {
		case err != nil:
			failures[i] = err
		case !present:
			failures[i] = ErrMissing
		case conversions[i] != Verbatim && files[i].Kind == checkpoint.File:
			files[i].Content, failures[i] = history.Content{Size: -1, Source: func(to io.Writer) error { return r.checkOut(to, relative[i], ids[i]) }}.Measured()
		case len(ids[i]) > 40: // a SHA-256, where a content goes by its SHA-1
			files[i].Content, failures[i] = history.Content{Size: -1, Source: raw}.Measured()
		default:
			files[i].Content = history.Content{ID: ids[i], Size: size, Source: raw}
		}
	})
	found := make(map[string]history.File, len(names))
	var problems []history.Problem
	for i, name := range names {
		if failures[i] == nil {
			found[name] = files[i]
		} else {
			problems = append(problems, history.Problem{Path: name, Reason: failures[i].Error()})
		}
	}
	return found, problems
}

func (r Repo) conversions(ctx context.Context, names []string) ([]Conversion, error) {
	config, err := r.ReadConfig(ctx)
	if err != nil {
		return nil, err
	}
	return r.Conversions(ctx, config, names)
}

// checkOut writes a blob as a checkout would at a path from the top.
func (r Repo) checkOut(to io.Writer, name, id string) error {
	var complaints bytes.Buffer
	command := r.Command(context.Background(), "cat-file", "--filters", "--path="+name, id)
	command.Stdout, command.Stderr = to, &complaints
	err := command.Run()
	return Explain(err, "cat-file", complaints.String())
}
