package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
)

// Objects streams objects by id. It calls visit, in order, for each one that
// the repository has.
func (r Repo) Objects(ctx context.Context, ids []string, visit func(id string, size int64, data io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var complaints bytes.Buffer
	command := r.Command(ctx, "cat-file", "--batch", "--buffer")
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(ids, "\n")+"\n"), &complaints
	pipe, err := command.StdoutPipe()
	if err = errors.Join(err, command.Start()); err != nil {
		return Explain(err, "cat-file", "")
	}
	output := bufio.NewReaderSize(pipe, 64<<10)
	for _, id := range ids {
		header, err := output.ReadString('\n')
		if err != nil {
			break // Wait has the reason
		}
		size, err := strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
		if err != nil {
			continue // missing
		}
		data := &io.LimitedReader{R: output, N: size}
		if err := visit(id, size, data); err != nil {
			stop()
			_ = command.Wait() // killed just now
			return err
		}
		_, _ = output.Discard(int(data.N) + 1) // a short read fails the next header
	}
	return Explain(command.Wait(), "cat-file", complaints.String())
}

// Contents digests blobs by id. Those that are missing are left out.
func (r Repo) Contents(ctx context.Context, ids []string) (map[string]checkpoint.Content, error) {
	contents, buffer := map[string]checkpoint.Content{}, make([]byte, 32<<10)
	err := r.Objects(ctx, ids, func(id string, size int64, data io.Reader) error {
		hash := sha256.New()
		_, err := io.CopyBuffer(hash, data, buffer)
		contents[id] = checkpoint.Digest([sha256.Size]byte(hash.Sum(nil)), size)
		return err
	})
	return contents, err
}
