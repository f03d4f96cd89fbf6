package backend

import (
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// Direct is motor buses and an IMU that the host drives itself.
type Direct struct {
	Buses []Bus
	IMU   IMU
	// EmergencyStop is the name of a GPIO pin, or empty.
	EmergencyStop string
}

// Bus is one line of motors.
type Bus struct {
	Name     string
	Type     string // as in robot.yaml
	Port     string // may be empty
	Baud     int
	Protocol Protocol
	// ReplyTimeout is zero for the default.
	ReplyTimeout time.Duration

	can *canPort // or nil
}

// IMU is one kind of attitude sensor, with its settings.
type IMU interface {
	// line is its serial line, or the feed that stands in for it in a simulator.
	line() Line
	open(o *opening) (bus.IMU, error)
	// emulator is the far end of its line.
	emulator(bench *bus.Bench, mounting bus.Mounting) port.Device
	// ifSilent is what `trot doctor` advises when it gives no new samples.
	ifSilent() string
}

func (d *Direct) lines(int) (lines []Line) {
	for _, b := range d.Buses {
		lines = append(lines, Line{Name: b.Name, Path: b.Port, Baud: b.Baud, can: b.can})
	}
	lines = append(lines, d.IMU.line())
	if d.EmergencyStop != "" {
		lines = append(lines, feedLine(StopFeedLine))
	}
	return lines
}

func (d *Direct) open(o *opening) (hal.Robot, error) {
	c := bus.Config{
		Description: o.description, Period: o.Period, IMU: o.IMU, Mounting: o.hardware.Mounting, Stop: o.Stop,
		Inspect: o.Inspect, Warn: o.Warn, Note: o.Note, Object: o.Object,
	}
	err := d.checkOptions(&o.Options)
	if err == nil {
		err = d.openSensors(o, &c)
	}
	if err != nil {
		return nil, errors.Join(err, c.CloseSensors())
	}

	d.warnOfChecksums(o)
	for i, b := range d.Buses {
		motors := motorsOn(i, o.hardware.Motors)
		c.Buses = append(c.Buses, bus.Bus{
			Name: b.Name, Dial: o.dialer(b.Name, b.Baud), Baud: b.Baud,
			Protocol: b.Protocol.driver(motors), Motors: motors, ReplyTimeout: b.ReplyTimeout,
		})
	}

	d.warnOfTurns(o)
	r, err := bus.Open(o.Clock, c)
	if err != nil {
		return nil, err
	}
	o.notePose(r)
	return r, nil
}

func (d *Direct) checkOptions(o *Options) error {
	if o.Baud != 0 {
		return errors.New("--baud is for a bridge; give each bus its `baud` in robot.yaml")
	}
	for _, b := range d.Buses {
		if err := o.checkReplyTimeout(b.ReplyTimeout); err != nil {
			return fmt.Errorf("bus %q: %w", b.Name, err)
		}
		if facts := b.Protocol.facts(); facts.limitPeriod(o.Period) < o.Period {
			return fmt.Errorf("bus %q: its motors let go after %v of silence, too near the period of %v; "+
				"raise their timeout and motor_timeout_s", b.Name, facts.timeout, o.Period)
		}
	}
	return nil
}

// openSensors opens those that the caller has not put into c.
func (d *Direct) openSensors(o *opening, c *bus.Config) error {
	if c.Stop == nil && d.EmergencyStop != "" {
		stop, err := openStop(o, d.EmergencyStop)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrStop, err)
		}
		c.Stop = stop
	}
	if c.IMU == nil {
		imu, err := d.IMU.open(o)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrIMU, err)
		}
		c.IMU = imu
	}
	return nil
}

func (d *Direct) emulate(h *Hardware, description *hal.Description, plant hal.Robot) Emulator {
	bench := bus.NewBench(plant, description)
	var lines []EmulatedLine
	for i, b := range d.Buses {
		shafts := bench.Shafts(motorsOn(i, h.Motors))
		lines = append(lines, EmulatedLine{Name: b.Name, Baud: b.Baud, Device: b.Protocol.emulator(shafts)})
	}
	imu := d.IMU.line()
	lines = append(lines, EmulatedLine{Name: imu.Name, Baud: imu.Baud, Device: d.IMU.emulator(bench, h.Mounting)})
	if d.EmergencyStop != "" {
		feeder := &chip.Feeder{Bench: bench, Mounting: h.Mounting}
		lines = append(lines, EmulatedLine{Name: StopFeedLine, Baud: chip.FeedBaud, Device: feeder})
	}
	return Emulator{Lines: lines, EmulatedMotors: bench, listen: listenOnPtys}
}

func (d *Direct) examine(o *opening, e Examiner) {
	examineLines(o, e)
	for _, message := range d.checksumWarnings(o) {
		e.FailWith("checksum", message)
	}
}

func (d *Direct) advice() Advice {
	a := Advice{
		OpenStop: "release the button; a normally closed switch must join " + d.EmergencyStop + " to 3.3 V",
		DeafStop: "fit a resistor of 10 kΩ from " + d.EmergencyStop + " to ground, " +
			"since its own pull-down may not exist, and check that the switch is on that pin and opens when pressed",
		SilentIMU: d.IMU.ifSilent(),
	}
	if d.EmergencyStop == "" {
		a.NoStop = "wire one to a pin and name it as hardware.emergency_stop, and keep a power switch within reach"
	}
	return a
}

func (d *Direct) traits(h *Hardware, m Motor) Traits {
	t := d.Buses[m.Bus].Protocol.traits(placeOnBus(m, h.Motors))
	t.LosesTurns = t.LosesTurns || m.Reduction != 0
	return t
}

func (d *Direct) busNames() (names []string) {
	for _, b := range d.Buses {
		names = append(names, b.Name)
	}
	return names
}

func (d *Direct) idlePeriod(period time.Duration) time.Duration {
	for _, b := range d.Buses {
		period = b.Protocol.facts().limitPeriod(period)
	}
	return period
}

func (*Direct) behindBridge(*Hardware) *Direct { return nil }
