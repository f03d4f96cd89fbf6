package haltest_test

import (
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
)

var description = &hal.Description{Name: "leg", Joints: []hal.Joint{
	{Name: "hip", Min: -1, Max: 1, MaxTorque: 20, MaxVelocity: 30, StandKp: 40, StandKd: 1, DampKd: 2},
	{Name: "knee", Min: -2, Max: 0, MaxTorque: 20, MaxVelocity: 30, StandKp: 40, StandKd: 1, DampKd: 2},
}}

// leg is a driver and its mock device in one. Yours would talk to its mock through a port.
type leg struct {
	motors    hal.Command
	armed     bool
	faults    hal.Faults
	lastDrive hal.Drive
	silence   time.Duration // since the last command
}

func (l *leg) damp() {
	l.armed = false
	l.motors = hal.Command{Drive: hal.Damp}
	for i, j := range description.Joints {
		l.motors.Kd[i] = j.DampKd
	}
}

func (l *leg) watchdog() {
	if l.armed && l.silence >= hal.WatchdogTimeout {
		l.faults = hal.FaultWatchdog
		l.damp()
	}
}

func (l *leg) Read(s *hal.State) error {
	l.watchdog()
	*s = hal.State{Armed: l.armed, Faults: l.faults, Quaternion: [4]float32{1}}
	return nil
}

func (l *leg) Write(c *hal.Command) error {
	if !c.Finite(len(description.Joints)) {
		return hal.ErrNotFinite
	}
	l.watchdog()
	if c.Drive == hal.Limp {
		l.armed = false
	} else if c.Drive == hal.Active && l.lastDrive == hal.Limp {
		l.armed, l.faults = true, 0
	}
	l.lastDrive, l.silence = c.Drive, 0
	l.motors = *c
	if l.faults != 0 || c.Drive == hal.Active && !l.armed {
		l.damp()
	}
	return nil
}

func (l *leg) Close() error {
	if l.armed {
		l.damp()
	}
	return nil
}

func ExampleCheck() {
	// In a test, pass the error to t.Fatal.
	err := haltest.Check(func() (haltest.Rig, error) {
		robot := new(leg)
		return haltest.Rig{
			Robot:       robot,
			Description: description,
			Motors:      func() hal.Command { return robot.motors },
			Sleep:       func(d time.Duration) { robot.silence += d }, // nil for a mock in real time
		}, nil
	})
	fmt.Println(err)
	// Output: <nil>
}
