package term

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// Progress is a status line that appears only on a terminal, and only once the
// work has taken a second.
type Progress struct {
	mutex  sync.Mutex
	status string
	stop   func()
}

// StartProgress begins to time some work. Call Done before printing anything.
func StartProgress(out *os.File, status string) *Progress {
	p := &Progress{status: status, stop: func() {}}
	if !IsTerminal(out) {
		return p
	}
	done, cleared := make(chan struct{}), make(chan struct{})
	p.stop = sync.OnceFunc(func() { close(done); <-cleared })
	go func() {
		defer close(cleared)
		start, shown := time.Now(), false
		for wait := time.Second; ; wait = 200 * time.Millisecond {
			select {
			case <-done:
				if shown {
					fmt.Fprint(out, "\r\x1b[K")
				}
				return
			case <-time.After(wait):
				p.mutex.Lock()
				fmt.Fprintf(out, "\r\x1b[K%s (%.0f s, Ctrl-C stops)", p.status, time.Since(start).Seconds())
				p.mutex.Unlock()
				shown = true
			}
		}
	}()
	return p
}

// Set changes what the line says. Any goroutine may call it.
func (p *Progress) Set(status string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.status = status
}

// Done removes the line.
func (p *Progress) Done() { p.stop() }
