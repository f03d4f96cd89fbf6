package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/spawn"
)

// show prints a session's events, keeps a status line if there is a terminal, and takes keys from it.
// stop waits for the session to close.
func show(con *console, s *session.Session) (stop func()) {
	_, live := s.Clock.(clock.Real)
	view := &screen{out: con.stderr}
	if f, ok := con.stderr.(*os.File); ok && live && term.IsTerminal(int(f.Fd())) {
		view.terminal = f
	}
	con.divert(view)
	release := func() {}
	if live {
		release = takeKeys(con, s)
	}
	done := spawn.Go(func() {
		refresh := time.NewTicker(200 * time.Millisecond)
		defer refresh.Stop()
		for {
			select {
			case e, open := <-s.Events():
				if !open {
					return
				}
				printEvent(con, s, e)
			case <-refresh.C:
				if view.terminal != nil {
					view.setStatus(statusLine(s.Status()))
				}
			}
		}
	})
	return func() {
		<-done
		view.setStatus("")
		release()
		con.divert(view.out)
	}
}

func takeKeys(con *console, s *session.Session) (release func()) {
	release = keyboard.Grab(con.stdin)
	if release == nil {
		if !s.Auto {
			con.notef("There is no terminal, so the robot stays passive until an operator connects; --auto walks without one.")
		}
		return func() {}
	}
	con.notef("%s", keyboard.Help)
	source := s.Desk.NewKeySource()
	keys := &keyboard.Keys{
		Level:       s.Command,
		Range:       s.VelocityRange,
		Request:     func(r control.Request) { _ = s.Desk.Request(r) }, // a key held down may overflow the queue
		SetVelocity: source.SetVelocity, Lapsed: source.Lapsed, NextPolicy: s.Desk.SelectNext, Quit: s.Quit,
	}
	spawn.Go(func() {
		defer source.Close()
		keys.Listen(con.stdin)
	})
	return release
}

func printEvent(con *console, s *session.Session, e session.Event) {
	at := fmt.Sprintf("%6.2f s ", e.Time.Seconds())
	if e.Warning.Code != control.FaultNone {
		con.notef("%s warning %s: %s", at, e.Warning.Code, e.Warning.Message())
	}
	switch {
	case !e.Changed:
	case e.Mode == control.ModeDamping:
		con.notef("%s damping, fault %s: %s", at, e.Fault.Code, e.Fault.Message())
	case len(s.Control.Policies) > 1:
		con.notef("%s %s (%s)", at, e.Mode, s.Control.Policies[e.Policy].Spec().Name)
	default:
		con.notef("%s %s", at, e.Mode)
	}
}

func statusLine(s session.Status) string {
	lacks := ""
	if s.NoSocket {
		lacks = "NO SOCKET" // first, so that a narrow terminal does not cut it off
	}
	return lacks + fmt.Sprintf("%6.1f s  %-12s command %+.2f %+.2f %+.2f  speed %+.2f %+.2f  missed %d",
		s.Time.Seconds(), s.Mode, s.Velocity[0], s.Velocity[1], s.Velocity[2], s.Estimate[0], s.Estimate[1], s.Counts.MissedTicks)
}

// screen keeps a status line below whatever is written to it.
type screen struct {
	mu       sync.Mutex
	out      io.Writer
	terminal *os.File // nil for a file or a pipe, which get no status line
	status   string
}

const eraseLine = "\r\x1b[K"

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.terminal == nil {
		return s.out.Write(p)
	}
	// A raw terminal does not return the carriage by itself.
	_, err := io.WriteString(s.out, eraseLine+strings.ReplaceAll(string(p), "\n", "\r\n")+s.status)
	return len(p), err
}

func (s *screen) setStatus(line string) {
	if s.terminal == nil {
		return
	}
	if width, _, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = line
	fmt.Fprint(s.out, eraseLine, line)
}
