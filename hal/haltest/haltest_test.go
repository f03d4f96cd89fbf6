package haltest_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
)

// flawed is the example's leg, with whichever methods are set in place of its own.
type flawed struct {
	leg
	read  func(*leg, *hal.State) error
	write func(*leg, *hal.Command) error
	close func(*leg) error
}

func (f *flawed) Read(s *hal.State) error {
	if f.read == nil {
		return f.leg.Read(s)
	}
	return f.read(&f.leg, s)
}

func (f *flawed) Write(c *hal.Command) error {
	if f.write == nil {
		return f.leg.Write(c)
	}
	return f.write(&f.leg, c)
}

func (f *flawed) Close() error {
	if f.close == nil {
		return f.leg.Close()
	}
	return f.close(&f.leg)
}

func (f flawed) open() (haltest.Rig, error) {
	return haltest.Rig{
		Robot: &f, Description: description,
		Motors: func() hal.Command { return f.motors },
		Sleep:  func(d time.Duration) { f.silence += d },
	}, nil
}

func TestBrokenRobotsFail(t *testing.T) {
	for want, robot := range map[string]flawed{
		"reading alone moves nothing: before any Write": {leg: leg{motors: hal.Command{Drive: hal.Active}}},
		"reading alone moves nothing: the quaternion": {read: func(l *leg, s *hal.State) error {
			defer clear(s.Quaternion[:])
			return l.Read(s)
		}},
		"Read failed": {read: func(*leg, *hal.State) error { return hal.ErrTimeout }},
		"commands reach the motors: after 200ms of Active": {write: func(*leg, *hal.Command) error { return nil }},
		"commands reach the motors: the target of hip": {write: func(l *leg, c *hal.Command) error {
			c.Position[0], c.Position[1] = c.Position[1], c.Position[0]
			return l.Write(c)
		}},
		"only Limp to Active arms: during Active": {write: func(l *leg, c *hal.Command) error {
			l.lastDrive = hal.Limp
			return l.Write(c)
		}},
		"with NaN in Torque, Write returns <nil>": {write: func(l *leg, c *hal.Command) error {
			clear(c.Torque[:])
			return l.Write(c)
		}},
		"NaN in Position reached the motors": {write: func(l *leg, c *hal.Command) error {
			l.motors = *c
			return l.Write(c)
		}},
		"a silent host disarms: during Active": {read: func(l *leg, s *hal.State) error {
			l.silence = 0
			return l.Read(s)
		}},
		"Close leaves the motors damping: the motors are Limp": {close: func(l *leg) error {
			return l.Write(&hal.Command{})
		}},
	} {
		if err := haltest.Check(robot.open); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}

func TestAMockInRealTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err := haltest.Check(func() (haltest.Rig, error) {
			last := time.Now()
			rig, err := flawed{read: func(l *leg, s *hal.State) error {
				l.silence += time.Since(last)
				last = time.Now()
				return l.Read(s)
			}}.open()
			rig.Sleep = nil
			return rig, err
		})
		if took := time.Since(start); err != nil || took > 5*time.Second {
			t.Errorf("after %v: %v", took, err)
		}
	})
}

func TestABadRig(t *testing.T) {
	busy := errors.New("busy")
	if err := haltest.Check(func() (haltest.Rig, error) { return haltest.Rig{}, busy }); !errors.Is(err, busy) {
		t.Errorf("a failure to open gives %v", err)
	}
	motors := func() hal.Command { return hal.Command{} }
	for want, rig := range map[string]haltest.Rig{
		"needs a Robot": {},
		"has 0 joints":  {Robot: new(leg), Description: new(hal.Description), Motors: motors},
	} {
		err := haltest.Check(func() (haltest.Rig, error) { return rig, nil })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}
