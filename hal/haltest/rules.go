package haltest

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
)

const (
	// targetTolerance, in radians, allows for a motor's packet: a 12-bit servo rounds by 0.0015.
	targetTolerance = 0.005
	// normTolerance allows for a quaternion that was sent as 16-bit numbers, many times over.
	normTolerance = 0.02
)

var rules = []struct {
	name  string
	check func(*host)
}{
	{"reading alone moves nothing", readingAlone},
	{"commands reach the motors", commandsArrive},
	{"only Limp to Active arms", onlyLimpArms},
	{"a command that is not finite is refused", notFinite},
	{"a silent host disarms", silentHost},
	{"Close leaves the motors damping", closeDamps},
}

func readingAlone(h *host) {
	for range watch {
		h.read()
		h.Sleep(period)
		if !h.disarmed() {
			h.failf("before any Write, %s; want it disarmed", h.found())
		}
	}
	s, n := &h.state, len(h.Description.Joints)
	for _, v := range slices.Concat(s.Position[:n], s.Velocity[:n], s.Gyro[:]) {
		if !(math.Abs(float64(v)) <= math.MaxFloat32) {
			h.failf("a joint or the gyro reads %g; want a finite number", v)
		}
	}
	var squares float64
	for _, v := range s.Quaternion {
		squares += float64(v * v)
	}
	if !(math.Abs(math.Sqrt(squares)-1) <= normTolerance) {
		h.failf("the quaternion is %v; want one of length 1", s.Quaternion)
	}
}

func commandsArrive(h *host) {
	h.arm()
	h.throughout(hal.Active, "it to stay armed", h.following)
	got, want := h.Motors(), h.command(hal.Active)
	for i, j := range h.Description.Joints {
		if !(math.Abs(float64(got.Position[i]-want.Position[i])) <= targetTolerance) {
			h.failf("the target of %s is %g rad; want %g", j.Name, got.Position[i], want.Position[i])
		}
	}
	h.until(hal.Damp, "the motors damping", h.damping)
	h.arm()
	h.until(hal.Limp, "it disarmed", h.disarmed)
}

func onlyLimpArms(h *host) {
	// The second round finds a robot that remembers having been armed.
	for range 2 {
		h.until(hal.Limp, "it disarmed", h.disarmed)
		h.throughout(hal.Damp, "it disarmed", h.disarmed)
		h.throughout(hal.Active, "it disarmed, as Damp came before", h.disarmed)
		h.arm()
	}
}

func notFinite(h *host) {
	last := len(h.Description.Joints) - 1
	for field, name := range []string{"Position", "Velocity", "Kp", "Kd", "Torque"} {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			h.until(hal.Limp, "it disarmed", h.disarmed)
			// Had any of this been sent, it would have armed the robot.
			c := h.command(hal.Active)
			fields := []*[hal.MaxJoints]float32{&c.Position, &c.Velocity, &c.Kp, &c.Kd, &c.Torque}
			fields[field][last] = float32(bad)
			if err := h.Robot.Write(c); !errors.Is(err, hal.ErrNotFinite) {
				h.failf("with %g in %s, Write returns %v; want hal.ErrNotFinite", bad, name, err)
			}
			h.Sleep(period)
			if h.Motors().Drive == hal.Active {
				h.failf("a command with %g in %s reached the motors", bad, name)
			}
		}
	}
}

func silentHost(h *host) {
	if h.NoWatchdog {
		return
	}
	h.arm()
	h.Sleep(2 * hal.WatchdogTimeout)
	// Limp motors pass, since the timeout of some CAN motors switches them off.
	h.throughout(hal.Active, "it disarmed after the silence, with the watchdog fault", func() bool {
		return h.disarmed() && h.state.Faults&hal.FaultWatchdog != 0
	})
	h.arm()
}

func closeDamps(h *host) {
	h.arm()
	h.close()
	// A driver may leave it to the device's watchdog, and a motor's own timeout may switch it off later.
	for waited := time.Duration(0); !h.damping() && waited < 2*hal.WatchdogTimeout; waited += time.Millisecond {
		h.Sleep(time.Millisecond)
	}
	if !h.damping() {
		h.failf("the motors are %s; want Damp", driveNames[h.Motors().Drive])
	}
}
