// Package deploy embeds Trot's runtime in a Go program: what `trot run` does, with
// the program as the operator and, if it likes, as the hardware driver too.
package deploy

import (
	"context"
	"errors"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

// LoadPolicy loads a policy folder, or the built-in policy "demo".
func LoadPolicy(path string) (*policy.Policy, error) { return config.LoadPolicy(path) }

// LoadRobot loads a preset by name, a robot.yaml or a URDF, for a program that calls [control.Controller.Step] itself.
func LoadRobot(nameOrPath string) (hal.Description, control.Limits, error) {
	robot, err := config.LoadRobot(nameOrPath)
	if err != nil {
		return hal.Description{}, control.Limits{}, err
	}
	return robot.Description, robot.Limits, nil
}

// Options describe a run. Set at most one of Port, Network, Sim and Device; with none, robot.yaml must say where
// the robot is.
type Options struct {
	Policies []*policy.Policy
	Robot    string // a preset's name, a robot.yaml, or a URDF

	Port   string    // the robot's serial port
	Baud   int       // 0 means the default
	Sim    bool      // the built-in simulator, in virtual time; it needs Auto or OnTick
	Device hal.Robot // your own driver, which the Runtime closes

	// Network is the interface that a factory robot is on, such as "eth0". The program is then started a second
	// time, as a watcher that damps the robot if the first is killed. That one ends before main would begin.
	Network string
	// HandBack starts a factory robot's own controller again after a run with no fault. The robot then stands up.
	HandBack bool

	// IdealMotors makes Sim leave out the drivers and emulated motors of robot.yaml's `hardware` section.
	IdealMotors bool

	// FlatFloor says that the floor is flat, so that height scans can be found from the legs.
	FlatFloor bool

	// Auto stands up and walks with no request; a fault then ends the run.
	Auto bool
	// Duration, unless 0, is the time in policy mode after which the robot sits down and the run ends.
	Duration time.Duration
	// Log, unless empty, names a new file in which the run is recorded for `trot replay` and `trot report`.
	Log string
	// NoRealtime keeps Run from giving its thread a real-time priority and the last CPU, and from
	// moving the process's other threads off that CPU. Memory and garbage are always left to the program.
	NoRealtime bool

	// Socket, unless empty, is the path of a control socket, through which `trot monitor` and other programs watch
	// and command the run. With "auto" it is where `trot run` would listen. It needs real time, so not Sim.
	Socket string
	// Gamepad, unless empty, is the event device of a gamepad that commands the run as robot.yaml lays it out.
	// With "auto" it is the first that there is. One that is not plugged in is waited for. It needs real time too.
	Gamepad string

	// OnTick is called on the control thread after each command has gone out. It may call the
	// Runtime's Set and Request methods. It must be quick, and must not keep or change its arguments.
	OnTick func(*control.Input, *control.Output)
	// Warn hears of what does not stop the run, such as why the robot would not stand up. It is called one message
	// at a time, from any goroutine, but never during a tick.
	Warn func(string)
}

// Runtime is one run. Its methods are safe for any goroutine.
type Runtime struct {
	session *session.Session
	source  *operator.Source
	calls   *operator.Calls
	unused  chan struct{} // holds one token, which Run or Close takes
}

// Open checks the policies against the robot, then opens the robot, which stays passive.
func Open(o Options) (*Runtime, error) {
	o.Warn = oneAtATime(o.Warn)
	s, err := open(&o)
	if err != nil {
		if o.Device != nil {
			err = errors.Join(err, o.Device.Close())
		}
		return nil, err
	}
	if err := attach(s, &o); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if o.Log != "" {
		if _, err := s.Record(record.Options{Path: o.Log}); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	if o.OnTick != nil {
		s.Loop.Observers = append(s.Loop.Observers, tickFunc(o.OnTick))
	}
	r := &Runtime{
		session: s,
		source:  s.Desk.NewSource(operator.Deadman),
		calls:   s.Calls(),
		unused:  make(chan struct{}, 1),
	}
	r.unused <- struct{}{}
	return r, nil
}

// check refuses options that contradict each other.
func (o *Options) check() error {
	if o.Sim && o.Port != "" || o.Device != nil && (o.Sim || o.Port != "") {
		return errors.New("set at most one of Port, Sim and Device")
	}
	if o.Network != "" && (o.Sim || o.Port != "" || o.Device != nil) {
		return errors.New("set at most one of Port, Network, Sim and Device")
	}
	if o.Sim && (o.Socket != "" || o.Gamepad != "") {
		return errors.New("a Socket or a Gamepad needs real time, and Sim runs faster; " +
			"for the simulator in real time, pass one from OpenRobot as the Device")
	}
	return nil
}

func open(o *Options) (*session.Session, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	robot, err := loadRobot(o.Robot, o.Network, o.Warn)
	if err != nil {
		return nil, err
	}
	plan := session.Plan{
		Robot:     robot,
		Policies:  o.Policies,
		Auto:      o.Auto,
		Duration:  o.Duration,
		FlatFloor: o.FlatFloor,
		Warn:      o.Warn,
	}
	if !o.NoRealtime {
		plan.Realtime = realtime.Default
	}
	switch {
	case o.Device != nil:
		plan.Connect = session.Given(session.Link{Device: o.Device, Clock: clock.Real{}})
	case o.Sim && o.IdealMotors:
		plan.Connect = session.Simulated(sim.Options{})
	case o.Sim:
		plan.Connect = session.AsDescribed(sim.Options{})
	default:
		plan.Connect = session.OnHardware(hardware.Options{
			Port: o.Port, Baud: o.Baud, Network: o.Network, HandBack: o.HandBack,
		})
	}
	return session.Open(plan)
}

func loadRobot(nameOrPath, network string, warn func(string)) (*config.Robot, error) {
	robot, err := config.LoadRobotFor(nameOrPath, network != "")
	if err != nil {
		return nil, err
	}
	for _, blank := range robot.Blanks {
		warn(blank)
	}
	return robot, nil
}

type tickFunc func(*control.Input, *control.Output)

func (f tickFunc) Observe(t *loop.Tick) { f(t.In, t.Out) }

// Result sums up a run.
type Result struct {
	PolicyTicks, MissedTicks int64
	// Fault is the run's last, or why an automatic run could not begin. Its code is FaultNone if there was none.
	Fault control.Fault
	// SatDown is why the robot last sat down by itself, if it did.
	SatDown control.Fault
}

// Run ticks until the run ends, and closes the Runtime. When ctx ends, the robot sits down first.
// A fault is a Result, not an error.
func (r *Runtime) Run(ctx context.Context) (Result, error) {
	select {
	case <-r.unused:
	default:
		return Result{}, errors.New("a Runtime runs once")
	}

	stopWatching := context.AfterFunc(ctx, r.session.Quit)
	defer stopWatching()
	warned := passWarnings(r.session)
	summary, err := r.session.Run()
	<-warned
	result := Result{PolicyTicks: summary.PolicyTicks, MissedTicks: summary.MissedTicks}
	result.Fault, result.SatDown = r.session.Faults()
	return result, err
}

// Close releases a Runtime that will not be run. Once Run has been called it does nothing.
func (r *Runtime) Close() error {
	select {
	case <-r.unused:
		return r.session.Close()
	default:
		return nil
	}
}

// Request asks for a change of mode, and does not wait to see whether that is refused: [Runtime.Do] does.
// A stop overtakes, and cancels, the requests that wait.
func (r *Runtime) Request(request control.Request) error { return r.session.Desk.Request(request) }

// SelectPolicy chooses among Options.Policies. A walking robot comes to a stand, and waits for a request to walk.
func (r *Runtime) SelectPolicy(index int) error { return r.session.Desk.Select(index) }

// SetVelocity commands a velocity in m/s and rad/s. It lapses to zero unless it is repeated within 500 ms.
func (r *Runtime) SetVelocity(vx, vy, yawRate float32) {
	r.source.SetVelocity([3]float32{vx, vy, yawRate})
}

// SetCommand sets one of a policy's extra commands.
func (r *Runtime) SetCommand(name string, value float32) error {
	return r.session.Desk.SetExtra(name, value)
}

// SetExternal copies the newest values of an external term, a height scan or a depth image.
// From the first call for a scan, neither the simulator nor a flat floor gives that one.
func (r *Runtime) SetExternal(name string, values []float32) error {
	return r.session.Desk.SetExternal(name, values)
}

// Mode is the mode after the latest tick, and the fault if that is damping.
func (r *Runtime) Mode() (control.Mode, control.Fault) {
	s := r.session.Status()
	return s.Mode, s.Fault
}
