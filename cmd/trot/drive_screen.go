package main

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"golang.org/x/term"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/spawn"
)

// statusInterval is how often the status line is redrawn: often enough to follow a key, and slowly enough to read.
const statusInterval = 200 * time.Millisecond

// statusFunc appends the status line.
type statusFunc func(line []byte) []byte

// walkStatus gives the status line of a walk, or nil in virtual time. keys may be nil.
func walkStatus(s *session.Session, keys *keyboard.Listener) statusFunc {
	if s.Virtual() {
		return nil
	}
	return func(line []byte) []byte { return appendStatus(line, s, keys != nil && keys.Heard()) }
}

// show prints a session's events, and keeps a status line if there is a terminal. status may be nil.
// wait returns once the session has closed.
func show(con *console, s *session.Session, status statusFunc) (wait func()) {
	done := spawn.Go(func() {
		defer con.notes.SetStatus(nil)
		refresh := time.NewTicker(statusInterval)
		defer refresh.Stop()
		var line []byte
		for {
			select {
			case e, open := <-s.Events():
				if !open {
					return
				}
				printEvent(con, s, e)
			case <-refresh.C:
				if con.terminal != nil && status != nil {
					line = status(line[:0])
					con.showStatus(line)
				}
			}
		}
	})
	return func() { <-done }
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
		con.notef("%s %s (%s)", at, e.Mode, safetext.Line(s.Control.Policies[e.Policy].Spec().Name))
	default:
		con.notef("%s %s", at, e.Mode)
	}
}

// showStatus cuts the line to the terminal, since one that wraps cannot be erased.
func (c *console) showStatus(line []byte) {
	width, _, err := term.GetSize(int(c.terminal.Fd()))
	if err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	c.notes.SetStatus(line)
}

// appendStatus writes the status line, the most important first. It does not allocate, for the collector is off.
func appendStatus(line []byte, s *session.Session, keysHeard bool) []byte {
	status := s.Status()
	line = strconv.AppendFloat(line, status.Time.Seconds(), 'f', 1, 64)
	line = append(line, " s  "...)
	line = append(line, status.Mode.String()...)
	line = append(line, "  "...)
	if !keysHeard {
		line = append(line, "KEYS NOT HEARD  "...)
	}
	if status.NoSocket {
		line = append(line, "NO SOCKET  "...)
	}
	if asked, by := s.Desk.Asked(); asked != [3]float32{} {
		line = append(line, by...)
		line = appendSigned(line, asked[:])
		line = append(line, " ->"...)
	} else {
		line = append(line, "command"...)
	}
	line = appendSigned(line, status.Velocity[:])
	line = append(line, "  speed"...)
	line = appendSigned(line, status.Estimate[:2])
	line = append(line, "  missed "...)
	return strconv.AppendInt(line, status.Counts.MissedTicks, 10)
}

// appendSigned appends each value with a sign and two decimals.
func appendSigned(line []byte, values []float32) []byte {
	const roundsToZero = 0.005 // noise around zero must not make the sign flicker
	for _, v := range values {
		sign := " +"
		if v <= -roundsToZero {
			sign = " -"
		}
		line = append(line, sign...)
		line = strconv.AppendFloat(line, math.Abs(float64(v)), 'f', 2, 32)
	}
	return line
}
