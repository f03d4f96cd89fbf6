package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

// Defaults of Config and Motor.
const (
	DefaultBaud    = 921600    // the rate at which Trot's firmware starts
	DefaultMaxBaud = 4_000_000 // the fastest that it offers
	DefaultGear    = 6.33      // of the GO-M8010-6

	// The ceilings on the gains are there to catch a wild command, so they are far above what policies use.
	DefaultMaxKp = 500
	DefaultMaxKd = 20
)

const (
	// mountingTolerance lets a quaternion pass that was typed with few digits.
	mountingTolerance = 0.01
	// ticksPerWatchdog is the fewest ticks within the watchdog's timeout, so that one lost command does not trip it.
	ticksPerWatchdog = 3
	// bitsPerByte counts a UART's start and stop bits too.
	bitsPerByte = 10
)

// Config is what the host knows of the link and tells the device.
type Config struct {
	Description *hal.Description
	// Period is the time between ticks.
	Period time.Duration
	// Baud must be the rate that the Dialer sets. Zero means DefaultBaud.
	Baud int
	// MaxBaud is the fastest rate to which the line may be raised from there. Zero leaves it at Baud.
	MaxBaud int
	// Motors has one entry per joint, in the Description's order. Nil means UsualMotors.
	Motors []Motor
	// Mounting turns the IMU's axes into the body's: w, x, y, z. Zero means that they agree.
	Mounting [4]float32
	// MaxKp and MaxKd are the gains above which the device refuses a command.
	// Zero means the default, or the Description's own gains if those are higher.
	MaxKp, MaxKd float32
	// ReplyTimeout is how long a state is waited for. Zero means half a period, or more on a slow line.
	ReplyTimeout time.Duration
	// Patient is for checking and calibrating: a state that comes after that time is taken too, and counted as late.
	Patient bool
	// Warn may be nil. Only Open calls it.
	Warn func(string)
}

// Motor is where the firmware finds a joint.
type Motor struct {
	Bus, ID  int
	Reversed bool
	// Gear is rotor turns per joint turn. Zero means DefaultGear.
	Gear float32
	// Zero is what the motor reads when the joint is at 0, in radians at the output:
	// joint = ±(rotor ÷ Gear − Zero), give or take whole turns of the rotor.
	Zero float32
}

// DefaultMotors puts three joints on each bus, as ids 0 to 2.
func DefaultMotors(joints int) []Motor {
	motors := make([]Motor, joints)
	for i := range motors {
		motors[i] = Motor{Bus: i / 3, ID: i % 3, Gear: DefaultGear}
	}
	return motors
}

// UsualMotors is DefaultMotors for the joints that have limits. The wheels are id 3 of each bus in turn.
func UsualMotors(joints []hal.Joint) (motors []Motor) {
	legs := DefaultMotors(len(joints))
	wheels := 0
	for i, j := range joints {
		if j.Unbounded {
			motors = append(motors, Motor{Bus: wheels, ID: 3, Gear: DefaultGear})
			wheels++
		} else {
			motors = append(motors, legs[i-wheels])
		}
	}
	return motors
}

// Ceilings are the gains above which the device refuses a command for a joint.
func (c Config) Ceilings(j *hal.Joint) (kp, kd float32) {
	return cmp.Or(c.MaxKp, max(DefaultMaxKp, j.StandKp)), cmp.Or(c.MaxKd, max(DefaultMaxKd, j.StandKd, j.DampKd))
}

// Check reports what Open would refuse without asking the device.
func (c Config) Check() error {
	_, err := c.Message()
	return err
}

// Message is the configuration as the device gets it.
func (c Config) Message() (*wire.Configure, error) {
	if c.Description == nil {
		return nil, errors.New("the serial link needs the robot's description")
	}
	if err := c.Description.Validate(); err != nil {
		return nil, err
	}
	if _, err := c.readWait(c.Description.Signals, hal.WatchdogTimeout, c.topBaud()); err != nil {
		return nil, err
	}
	joints, motors := c.Description.Joints, c.Motors
	if motors == nil {
		motors = UsualMotors(joints)
	}
	if len(motors) != len(joints) {
		return nil, fmt.Errorf("the robot has %d joints but %d motors; give one for each joint",
			len(joints), len(motors))
	}
	mounting, err := c.unitMounting()
	if err != nil {
		return nil, err
	}

	m := &wire.Configure{Version: wire.Version, Mounting: mounting}
	for i, j := range joints {
		motor := motors[i]
		if min(motor.Bus, motor.ID) < 0 || max(motor.Bus, motor.ID) > math.MaxUint8 {
			return nil, fmt.Errorf("joint %q: bus %d and motor id %d must both be 0 to 255",
				j.Name, motor.Bus, motor.ID)
		}
		maxKp, maxKd := c.Ceilings(&j)
		m.Joints = append(m.Joints, wire.Joint{
			Name: wire.NameHash(j.Name), Min: j.Min, Max: j.Max, MaxVelocity: j.MaxVelocity, MaxTorque: j.MaxTorque,
			MaxKp: maxKp, MaxKd: maxKd,
			DampKd: j.DampKd, Rest: j.Rest, Gear: cmp.Or(motor.Gear, DefaultGear), Zero: motor.Zero,
			Bus: uint8(motor.Bus), ID: uint8(motor.ID), Reversed: motor.Reversed,
		})
	}
	return m, nil
}

// unitMounting is the IMU's mounting, scaled to a length of 1.
func (c Config) unitMounting() ([4]float32, error) {
	q := cmp.Or(c.Mounting, [4]float32{1})
	var squares float32
	for _, v := range q {
		squares += v * v
	}
	norm := float32(math.Sqrt(float64(squares)))
	if !(norm > 1-mountingTolerance && norm < 1+mountingTolerance) {
		return q, fmt.Errorf("the IMU's mounting %v has length %g; expected a unit quaternion w, x, y, z", q, norm)
	}
	for i := range q {
		q[i] /= norm
	}
	return q, nil
}

// readWait is how long a Read may take, or an error if the period suits neither the watchdog nor the wire.
func (c Config) readWait(signals hal.Signals, watchdog time.Duration, baud int) (time.Duration, error) {
	if c.Period <= 0 || c.Baud < 0 {
		return 0, fmt.Errorf("the period (%v) and the baud rate (%d) must be positive", c.Period, c.startBaud())
	}
	if c.Period > watchdog/ticksPerWatchdog {
		return 0, fmt.Errorf("a period of %v is over a third of the device's %v watchdog; run at %.0f Hz or more",
			c.Period, watchdog, math.Ceil(ticksPerWatchdog/watchdog.Seconds()))
	}

	read, write := wire.CycleSize(len(c.Description.Joints), signals)
	if cycle := port.WireTime(read+write, baud); cycle > c.Period {
		// The advice must hold whatever signals the device turns out to have.
		largestRead, _ := wire.CycleSize(len(c.Description.Joints), ^hal.Signals(0))
		leastBaud := math.Ceil(float64(bitsPerByte*(largestRead+write)) / c.Period.Seconds())
		mostHz := time.Second / port.WireTime(largestRead+write, baud)
		return 0, fmt.Errorf("%d baud is too slow for %.4g Hz: a cycle of %d bytes takes %v, and the period is %v; "+
			"use at least %.0f baud, or at most %d Hz",
			baud, 1/c.Period.Seconds(), read+write, cycle.Round(time.Microsecond), c.Period, leastBaud, mostHz)
	}

	onWire := port.WireTime(read, baud)
	if c.ReplyTimeout != 0 && c.ReplyTimeout < onWire {
		return 0, fmt.Errorf("reply_timeout_s is %g, and a state takes %v at %d baud; raise one of the two",
			c.ReplyTimeout.Seconds(), onWire.Round(time.Microsecond), baud)
	}
	// Half a period leaves the other half to the policy. A slow line gets its bytes' time, and a margin.
	return cmp.Or(c.ReplyTimeout, max(c.Period/2, onWire+c.Period/4)), nil
}
