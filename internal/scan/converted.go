package scan

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
)

// fidelity is how a clean file relates to what git has of it.
type fidelity uint8

const (
	verbatim   fidelity = iota // the blob has the file's bytes
	byCheckout                 // a checkout makes them from the blob
	converted                  // nothing is sure to give them back
)

// addConverted adds the clean files that a checkout would not give back exactly.
// Each record is judged once, for as long as the settings and attributes stay.
func (w *walk) addConverted(ctx context.Context, r *repository) error {
	settings := r.conversionSettings()
	// With no settings, only a file that was added under earlier ones can differ, and
	// the answer stands until the index changes.
	plainIndex := fmt.Sprint(r.Index.Written, " ", len(r.Index.Records))
	if settings == "" && w.Memory.recallPlain(r.git.Dir) == plainIndex {
		return nil
	}
	known := w.Memory.fidelities(r.git.Dir, settings)
	var unjudged []int
	for at, met := range r.met {
		if _, ok := known.of[r.Index.Records[at].Fingerprint()]; met.clean && !ok {
			unjudged = append(unjudged, at)
		}
	}
	judged, err := r.judge(ctx, unjudged, settings != "")
	if err != nil {
		return err
	}
	for i, at := range unjudged {
		known.of[r.Index.Records[at].Fingerprint()], known.changed = judged[i], true
	}
	known.trim(r.Index)
	plain := settings == "" && slices.ContainsFunc(r.entered, func(v visit) bool { return v.path == r.git.Dir && !v.picky })
	for at, met := range r.met {
		record := &r.Index.Records[at]
		switch f := known.of[record.Fingerprint()]; {
		case met.clean && f == byCheckout:
			r.Checkout = true
		case met.clean && f == converted:
			plain = false
			name := path.Join(r.git.Dir, record.Name)
			stat, _ := host.StatOf(name)
			w.addTracked(r, name, File{Stat: stat, Converted: true})
		}
	}
	if plain {
		w.Memory.rememberPlain(r.git.Dir, plainIndex)
	}
	return nil
}

// conversionSettings is a text that changes with all that decides conversions. It
// is empty if git converts nothing here, as in most repositories.
func (r *repository) conversionSettings() string {
	files := append([]string{r.git.Dir + "/.gitattributes"}, r.Config.Attributes...)
	for i := range r.Index.Records {
		if name := r.Index.Records[i].Name; strings.HasSuffix(name, "/.gitattributes") {
			files = append(files, path.Join(r.git.Dir, name))
		}
	}
	var settings []byte
	for _, file := range files {
		if text, err := host.ReadFile(host.Native(file), 1<<20); err == nil {
			settings = fmt.Appendf(settings, "%s\x00%s\x00", file, text)
		}
	}
	if settings == nil && r.Config.AutoCRLF != "true" && r.Config.AutoCRLF != "input" {
		return ""
	}
	return fmt.Sprint(r.Config.AutoCRLF, r.Config.EOL, " ", string(settings))
}

func (r *repository) judge(ctx context.Context, records []int, converts bool) ([]fidelity, error) {
	names, ids := make([]string, len(records)), make([]string, len(records))
	for i, at := range records {
		names[i], ids[i] = r.Index.Records[at].Name, r.Index.Records[at].Entry().ID
	}
	conversions := make([]git.Conversion, len(records))
	if converts {
		var err error
		if conversions, err = r.git.Conversions(ctx, r.Config, names); err != nil {
			return nil, err
		}
	}
	sizes, err := r.git.Sizes(ctx, ids)
	judged := make([]fidelity, len(records))
	parallel.Each(len(records), func(i int) {
		blobSize, present := sizes[ids[i]]
		size := r.met[records[i]].size
		isLink := r.Index.Records[records[i]].Entry().Mode == git.ModeSymlink
		switch conversion := conversions[i]; {
		case !present:
			judged[i] = converted
		case isLink || conversion == git.Verbatim && size == blobSize:
			judged[i] = verbatim
		case conversion == git.FromLFS && size != blobSize:
			judged[i] = byCheckout
		case conversion == git.ToCRLF:
			judged[i] = judgeLineEnds(path.Join(r.git.Dir, names[i]), blobSize)
		default:
			judged[i] = converted
		}
	})
	return judged, err
}

// judgeLineEnds tells whether adding a carriage return to each line of a blob gives a file.
func judgeLineEnds(name string, blobSize int64) fidelity {
	data, err := host.ReadFile(host.Native(name), 64<<20)
	lines := bytes.Count(data, []byte("\n"))
	isBinary := bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
	switch {
	case err != nil:
		return converted
	case int64(len(data)) == blobSize && (lines == 0 || isBinary):
		return verbatim
	case int64(len(data)-lines) == blobSize && bytes.Count(data, []byte("\r\n")) == lines:
		return byCheckout
	}
	return converted
}
