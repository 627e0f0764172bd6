package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/visible"
)

const (
	// Work that takes less than progressDelay shows no bar.
	progressDelay  = 700 * time.Millisecond
	progressRedraw = 200 * time.Millisecond
	progressWidth  = 20

	clearLine = "\r\x1b[K"
	// A line that wrapped could not be cleared.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// progressBar is one line on a terminal that is redrawn while work goes on.
type progressBar struct {
	out     io.Writer
	enabled bool

	mu      sync.Mutex
	state   lakediff.Progress
	started time.Time
	timer   *time.Timer // Nil when stopped.
	drawn   bool
}

// update starts the bar, if it is not running.
func (b *progressBar) update(state lakediff.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state = state
	if b.enabled && b.timer == nil {
		b.started, b.timer = time.Now(), time.AfterFunc(progressDelay, b.draw)
	}
}

// listener is nil where no bar is shown, since counting the rows that come from a server takes time.
func (b *progressBar) listener() func(lakediff.Progress) {
	if !b.enabled {
		return nil
	}
	return b.update
}

func (b *progressBar) draw() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer == nil {
		return
	}
	_, _ = io.WriteString(b.out, clearLine+wrapOff+progressLine(b.state, time.Since(b.started))+wrapOn)
	b.drawn = true
	b.timer.Reset(progressRedraw)
}

func progressLine(state lakediff.Progress, elapsed time.Duration) string {
	filled := min(progressWidth*state.Done/max(state.Total, 1), progressWidth)
	return fmt.Sprintf("%s%s %v  %s", strings.Repeat("█", filled), strings.Repeat("░", progressWidth-filled),
		elapsed.Round(time.Second), visible.Text(state.Step))
}

// interrupt takes the bar off the screen while something else is done. It comes back by itself.
func (b *progressBar) interrupt(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		_, _ = io.WriteString(b.out, clearLine)
		b.drawn = false
	}
	do()
}

func (b *progressBar) stop() {
	b.interrupt(func() {
		if b.timer != nil {
			b.timer.Stop()
			b.timer = nil
		}
	})
}
