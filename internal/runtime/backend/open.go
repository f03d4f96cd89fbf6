package backend

import (
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// Options is what the robot's file leaves to the caller.
type Options struct {
	// Port takes the place of the file's port. For a robot with several lines it is a folder of links named by line.
	Port string
	// Baud, if not zero, takes the place of the bridge's rate.
	Baud int
	// Network takes the place of a factory robot's interface.
	Network string
	// HandBack starts a factory robot's own controller again, after a run that ends with the robot passive.
	HandBack bool
	// Period is the time between ticks.
	Period time.Duration
	// Clock is clock.Real if nil.
	Clock clock.Clock
	// Dial, if not nil, gives each line by its name, in place of any real port.
	Dial func(name string) port.Dialer
	// Warn, if not nil, is called only during Open.
	Warn func(string)
	// Announce is like Warn, for what the operator should read even when nothing is wrong.
	// A factory robot calls it until it is closed, from a goroutine of its own.
	Announce func(string)
	// MaxDelay is the robot's max_delay_s, and RestDerived says that its file leaves out part of rest_pose.
	MaxDelay    time.Duration
	RestDerived bool

	// The rest is for a robot whose buses the host drives.

	// IMU and Stop, if not nil, take the place of the file's. Open closes them if it fails, and the robot otherwise.
	IMU  bus.IMU
	Stop bus.Stop
	// Inspect opens the robot to check or calibrate it: see bus.Config. The IMU is then only listened to.
	Inspect bool
	// SetUpIMU lets an inspection set a serial IMU up, as a run does.
	SetUpIMU bool
	// Note and Object are as in bus.Config.
	Note   func(string)
	Object func(error)
}

// An error of Open matches one of these if that device is the cause.
var (
	ErrIMU  = errors.New("IMU")
	ErrStop = errors.New("emergency stop")
)

// opening is a robot on its way to being opened.
type opening struct {
	Options
	hardware    *Hardware
	description *hal.Description
	// source names the robot in messages.
	source string
}

func (h *Hardware) opening(d *hal.Description, source string, o Options) *opening {
	if o.Clock == nil {
		o.Clock = clock.Real{}
	}
	return &opening{Options: o, hardware: h, description: d, source: source}
}

func (o *opening) warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// Open connects to the robot that d describes and that messages call source.
func (h *Hardware) Open(d *hal.Description, source string, o Options) (hal.Robot, error) {
	return h.Backend.open(h.opening(d, source, o))
}

// Examine checks the way to the robot, for `trot doctor`. It sends nothing.
func (h *Hardware) Examine(d *hal.Description, source string, o Options, e Examiner) {
	h.Backend.examine(h.opening(d, source, o), e)
}
