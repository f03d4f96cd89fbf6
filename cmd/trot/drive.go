package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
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

	NoRehearsal       bool `help:"${no_rehearsal}"`
	AllowClearedStops bool `help:"Exit 0 if the only faults were stops that an operator asked for and cleared."`
	logFlags
	gamepadFlags
	socketFlags
	rosFlags

	simulated bool // in virtual time
}

// velocity is a command as a flag gives it: forward and left in m/s, and yaw in rad/s.
type velocity [3]float32

func (v *velocity) UnmarshalText(text []byte) error {
	parts := strings.Split(string(text), ",")
	for i, part := range parts {
		f, err := strconv.ParseFloat(strings.TrimSpace(part), 32)
		if len(parts) != len(v) || err != nil || !fmath.Finite(float32(f)) {
			return fmt.Errorf("found %q, expected three finite numbers such as 0.5,0,0", text)
		}
		v[i] = float32(f)
	}
	return nil
}

// maxPriority is the highest real-time priority that Linux has.
const maxPriority = 99

func (f *driveFlags) Validate() error {
	if f.Duration != nil && *f.Duration <= 0 {
		return fmt.Errorf("--duration is %v; it must be positive", *f.Duration)
	}
	if err := checkPriority(f.Priority); err != nil {
		return err
	}
	if f.CPU != nil && *f.CPU < 0 {
		return fmt.Errorf("--cpu is %d; this machine has %d, numbered from 0", *f.CPU, runtime.NumCPU())
	}
	return nil
}

func checkPriority(priority int) error {
	if priority < 0 || priority > maxPriority {
		return fmt.Errorf("--priority is %d, expected 0 to %d", priority, maxPriority)
	}
	return nil
}

// walkTime is how long a run that nobody watches walks, unless it is told otherwise.
const walkTime = 10 * time.Second

func (f *driveFlags) defaultDuration() {
	if f.Duration == nil {
		f.Duration = new(walkTime)
	}
}

// open completes the plan from the flags, and opens it.
func (f *driveFlags) open(con *console, plan session.Plan) (*session.Session, error) {
	plan.Auto = f.Auto
	plan.NoRehearsal = f.NoRehearsal
	plan.Warn = con.warn
	plan.Announce = con.note
	plan.Realtime = realtime.Default
	plan.Realtime.Priority = f.Priority
	plan.Realtime.Process = true
	if f.CPU != nil {
		plan.Realtime.CPU = *f.CPU
	}
	if f.Command != nil {
		plan.Command = *f.Command
	}
	if f.Duration != nil {
		plan.Duration = *f.Duration
	}

	if err := f.checkROS(); err != nil {
		return nil, err
	}
	if err := f.checkSuppliers(&plan); err != nil {
		return nil, err
	}
	s, err := session.Open(plan)
	if errors.Is(err, preflight.ErrUnsafe) {
		con.fail(err)
		return nil, errFailed
	}
	return s, err
}

// drive runs a plan to its end, with the terminal and the signals as operators, and prints the result.
func (f *driveFlags) drive(con *console, plan session.Plan) error {
	con.queueOutput()
	s, err := f.open(con, plan)
	if err != nil {
		return err
	}
	defer s.Close()

	result := &runResult{allowClearedStops: f.AllowClearedStops}
	if err := f.attach(con, s, result); err != nil {
		return err
	}
	keys := newKeyboard(con, s)
	stopSignals := onSignals(con, sessionSignals(con, s, keys))
	defer stopSignals()
	if err := runToEnd(con, s, keys, walkStatus(s, keys), result); err != nil {
		return err
	}
	return result.print(con)
}

// runToEnd runs the session while it shows its events, and fills in the result. keys and status may be nil.
func runToEnd(
	con *console, s *session.Session, keys *keyboard.Listener, status statusFunc, result *runResult,
) (err error) {
	if keys != nil {
		keys.Start()
		defer keys.Close()
	}
	waitForScreen := show(con, s, status)
	result.Summary, err = s.Run()
	waitForScreen()
	if errors.Is(err, session.ErrPanic) {
		con.fail(err)
		return errFailed
	}
	if err != nil {
		con.warnf("%v", err)
		result.Error = err.Error()
	}
	return nil
}

// attach adds what listens to, or commands, the session beside the terminal.
func (f *driveFlags) attach(con *console, s *session.Session, result *runResult) error {
	if err := f.followGamepad(con, s); err != nil {
		return err
	}
	if err := f.listen(con, s); err != nil {
		return err
	}
	if err := f.joinROS(con, s); err != nil {
		return err
	}
	f.announceSuppliers(con, s)
	notifySystemd(con, s)
	return f.record(con, s, result)
}
