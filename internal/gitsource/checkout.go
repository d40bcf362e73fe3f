package gitsource

import (
	"context"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// checkout turns entries into the files that git would write for them, by today's attributes.
type checkout struct {
	source
	ctx    context.Context
	reader *git.Reader
	// attributed is set if there is any file of attributes. If not, all paths are converted alike.
	attributed bool

	mutex       sync.Mutex
	conversions map[string]git.Conversion
}

func newCheckout(ctx context.Context, s source) *checkout {
	isAttributes := func(record git.Record) bool { return path.Base(record.Name) == ".gitattributes" }
	attributed := len(s.config.Attributes) > 0 ||
		host.Exists(path.Join(s.Dir, ".gitattributes")) ||
		slices.ContainsFunc(s.index.Records, isAttributes)
	return &checkout{
		source: s, ctx: ctx, reader: s.Reader(), attributed: attributed, conversions: map[string]git.Conversion{},
	}
}

// converts reports whether git changes any tracked file, on its way in or out.
func (c *checkout) converts(ctx context.Context) (bool, error) {
	bySetting := c.config.AutoCRLF == "true" || c.config.AutoCRLF == "input"
	if !c.attributed {
		return bySetting, nil
	}
	names := make([]string, len(c.index.Records))
	for i, record := range c.index.Records {
		names[i] = path.Join(c.Dir, record.Name)
	}
	if err := c.learn(ctx, names); err != nil {
		return false, err
	}
	if bySetting || c.anyConverted() {
		return true, nil
	}
	return c.Resized(ctx, c.index)
}

func (c *checkout) anyConverted() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	converted := func(conversion git.Conversion) bool { return conversion != git.Verbatim }
	return slices.ContainsFunc(slices.Collect(maps.Values(c.conversions)), converted)
}

// learn asks git, in one call, how it converts those of some paths that are not yet known.
func (c *checkout) learn(ctx context.Context, names []string) error {
	if !c.attributed {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var asked []string
	for _, name := range names {
		if _, known := c.conversions[name]; !known {
			asked = append(asked, c.Relative(name))
		}
	}
	conversions, err := c.Conversions(ctx, c.config, asked)
	for i, conversion := range conversions {
		c.conversions[path.Join(c.Dir, asked[i])] = conversion
	}
	return err
}

func (c *checkout) conversion(name string) git.Conversion {
	switch {
	case !c.attributed && c.config.AutoCRLF == "true":
		return git.ToCRLF
	case !c.attributed:
		return git.Verbatim
	case c.learn(c.ctx, []string{name}) != nil:
		return git.Filtered // git decides when the bytes are asked for
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.conversions[name]
}

func (c *checkout) file(name string, entry git.Entry) history.File {
	if !entry.Blob() {
		return history.File{}
	}
	return c.reader.File(name, entry, c.conversion(name))
}
