package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/session"
)

// driveFlags are what `run` and `demo` share.
type driveFlags struct {
	Command  *velocity      `placeholder:"VX,VY,YAW" help:"A constant velocity command, in m/s and rad/s."`
	Duration *time.Duration `placeholder:"D" help:"Time in policy mode, such as 10s; then sit down and exit."`
	Auto     bool           `help:"Stand up and walk with no operator. A fault ends the run."`
	Priority int            `default:"80" help:"Real-time priority, 1 to 99. With 0: no real-time tuning at all."`
	CPU      *int           `name:"cpu" placeholder:"N" help:"The CPU for the control thread (default: the last)."`
	logFlags
	gamepadFlags
	socketFlags
}

type velocity [3]float32

func (v *velocity) UnmarshalText(text []byte) error {
	parts := strings.Split(string(text), ",")
	for i, part := range parts {
		f, err := strconv.ParseFloat(strings.TrimSpace(part), 32)
		if err != nil || !fmath.Finite(float32(f)) || len(parts) != len(v) {
			return fmt.Errorf("found %q, expected three finite numbers such as 0.5,0,0", text)
		}
		v[i] = float32(f)
	}
	return nil
}

func (f *driveFlags) Validate() error {
	switch {
	case f.Duration != nil && *f.Duration <= 0:
		return fmt.Errorf("--duration is %v; it must be positive", *f.Duration)
	case f.Priority < 0 || f.Priority > 99:
		return fmt.Errorf("--priority is %d, expected 0 to 99", f.Priority)
	case f.CPU != nil && *f.CPU < 0:
		return fmt.Errorf("--cpu is %d; this machine has %d, numbered from 0", *f.CPU, runtime.NumCPU())
	}
	return nil
}

func (f *driveFlags) defaultDuration() {
	if f.Duration == nil {
		f.Duration = new(walkTime)
	}
}

// options does every check that needs no device.
func (f *driveFlags) options(con *console, robot *config.Robot, policies []*policy.Policy, trueVelocity bool) (session.Options, error) {
	o := session.Options{Auto: f.Auto, Realtime: realtime.Default, Warn: func(w string) { con.warnf("%s", w) }}
	if o.Realtime.Priority, o.Realtime.Process = f.Priority, true; f.CPU != nil {
		o.Realtime.CPU = *f.CPU
	}
	if f.Command != nil {
		o.Command = *f.Command
	}
	if f.Duration != nil {
		o.Duration = *f.Duration
	}
	for _, p := range policies {
		if externals := p.Externals(); len(externals) > 0 {
			return o, fmt.Errorf("policy %s observes the external term %q, which only a Go program can supply; see docs/embedding.md",
				p.Spec().Name, externals[0].Name)
		}
	}
	err := o.Prepare(robot, policies, trueVelocity)
	if errors.Is(err, preflight.ErrUnsafe) {
		con.fail(err)
		return o, errFailed
	}
	return o, err
}

// drive runs a session to its end, with the terminal and the signals as operators.
func (f *driveFlags) drive(con *console, o session.Options, robot *config.Robot) (*runResult, error) {
	s, err := session.New(o)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	result := &runResult{}
	if err := f.attach(con, s, robot, result); err != nil {
		return nil, err
	}
	defer quitOnSignals(s)()
	stopShowing := show(con, s)
	result.Summary, err = s.Run()
	stopShowing()
	if errors.Is(err, session.ErrPanic) {
		con.fail(err)
		return nil, errFailed
	}
	if err != nil {
		con.warnf("%v", err)
		result.Error = err.Error()
	}
	return result, nil
}

// attach adds what listens to, or commands, the session beside the terminal.
func (f *driveFlags) attach(con *console, s *session.Session, robot *config.Robot, result *runResult) error {
	if err := f.followGamepad(con, s, robot); err != nil {
		return err
	}
	if err := f.listen(con, s); err != nil {
		return err
	}
	notifySystemd(con, s)
	return f.record(con, s, result)
}

func quitOnSignals(s *session.Session) (stop func()) {
	return onSignals(func(broken bool) {
		if !broken { // a closed pipe on standard error must not end a walk
			s.Quit()
		}
	})
}
