package browse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	xterm "golang.org/x/term"

	"github.com/prewind/prewind/internal/term"
)

// These switch to a screen of its own, with no cursor, no wrapping and pastes marked, and back.
const (
	takeScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
	giveScreen = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"
)

// Show takes over the terminal until the user leaves, or asks for a change. It then returns the
// arguments of the command that makes that change. However it ends, the terminal is as it was.
func (b *Browser) Show(ctx context.Context, project Project) (command []string, err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGQUIT)
	defer stop()
	before, err := xterm.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() {
		fmt.Fprint(os.Stdout, giveScreen)
		err = errors.Join(err, xterm.Restore(int(os.Stdin.Fd()), before))
	}()
	fmt.Fprint(os.Stdout, takeScreen)
	size := func() (width, height int) {
		width, height, err := xterm.GetSize(int(os.Stdout.Fd()))
		if err != nil || width < 1 || height < 1 { // as on a serial line
			return 80, 24
		}
		return width, height
	}
	b.start(project)
	err = b.run(ctx, terminal{os.Stdin, os.Stdout, size, os.Getenv("NO_COLOR") == ""})
	return b.command, err
}

type terminal struct {
	in     io.Reader
	out    io.Writer
	size   func() (width, height int)
	colour bool
}

// run draws, waits for a key or a job, and draws again. Only its own goroutine touches the browser.
func (b *Browser) run(ctx context.Context, t terminal) (err error) {
	finished := make(chan func())
	start := func(work job) {
		go func() {
			select {
			case finished <- guarded(ctx, work):
			case <-ctx.Done():
			}
		}()
	}
	// The next read starts only once the last is dealt with, so that none is left to take the answer to a command's question.
	var listen job
	partial := ""
	listen = func(context.Context) func() {
		buffer := make([]byte, 4096)
		count, failure := t.in.Read(buffer)
		return func() {
			partial, err = b.receive(partial+string(buffer[:count])), failure
			if !b.done && err == nil {
				start(listen)
			}
		}
	}
	start(listen)
	tick := time.NewTicker(100 * time.Millisecond) // to notice a new size, for which Windows has no signal
	defer tick.Stop()
	stale, ticked := true, false
	for !b.done && err == nil {
		for _, work := range b.jobs() {
			start(work)
		}
		if width, height := t.size(); width != b.width || height != b.height {
			b.width, b.height, stale = width, height, true
		}
		// A page that is nearly ready is waited for, or every step down a list would flicker.
		if stale && (ticked || b.pane.state != reading) {
			if _, err := io.WriteString(t.out, b.view().codes(t.colour)); err != nil {
				return err
			}
			stale = false
		}
		select {
		case finish := <-finished:
			finish()
			stale, ticked = true, false
		case <-tick.C:
			ticked = true
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return err
}

// receive handles what the terminal sent, up to a key that ends Show. It returns what has not all come yet.
func (b *Browser) receive(sent string) (partial string) {
	inputs, partial := decode(sent)
	for _, in := range inputs {
		if !b.done {
			b.handle(in)
		}
	}
	return partial
}

// guarded does a job. If that panics, so does its result, in the goroutine that gives the terminal back.
func guarded(ctx context.Context, work job) (finish func()) {
	defer func() {
		if bug := recover(); bug != nil {
			report := fmt.Sprintf("%v\n\n%s", bug, debug.Stack())
			finish = func() { panic(report) }
		}
	}()
	return work(ctx)
}

// codes draws a frame. Each span is put at its own column, so that a character which the
// terminal takes to have another width moves nothing else.
func (f frame) codes(colour bool) string {
	var out strings.Builder
	out.WriteString("\x1b[?2026h") // show it all at once
	for row, spans := range f {
		fmt.Fprintf(&out, "\x1b[%dH\x1b[K", row+1)
		for _, s := range spans {
			if !colour {
				s.style = colourless(s.style)
			}
			fmt.Fprintf(&out, "\x1b[%dG\x1b[%sm%s\x1b[m", s.column+1, s.style, s.text)
		}
	}
	return out.String() + "\x1b[?2026l"
}

func colourless(style term.Style) term.Style {
	switch style {
	case term.Bad:
		return term.Bold
	case term.Bold, term.Faint, inverse:
		return style
	}
	return term.Plain
}
