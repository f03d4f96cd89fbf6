package calibrate

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
)

const (
	// A reading is the mean of this many states, which must come within the patience.
	readingStates, patience = 10, 5 * time.Second
	// maxWobble is what a hand that holds still may do meanwhile.
	maxWobble = 3 * degree
	maxAge    = 200 * time.Millisecond
)

// reading is in terms that the file's directions, zeros and mounting do not touch.
// Motors are known by the joint that the file gives them to.
type reading struct {
	// angle is what each motor reads, divided by its gear. It has no jumps, and raw is the same with them.
	angle, raw [hal.MaxJoints]float64
	up         geom.Vec // in the IMU's axes
}

// watch keeps the robot limp, and follows its motors.
type watch struct {
	robot  *config.Robot
	device hal.Robot
	clk    clock.Clock
	period time.Duration
	limp   bool
	now    reading
	known  bool
}

// tick takes one period. Its error says why the reading is not new.
func (w *watch) tick() error {
	defer w.clk.SleepUntil(w.clk.Now() + w.period)
	var s hal.State
	err := w.device.Read(&s)
	if w.limp {
		err = errors.Join(err, w.device.Write(&hal.Command{Drive: hal.Limp}))
	}
	if err != nil {
		return fmt.Errorf("%w; check its power and cables", err)
	}
	h := &w.robot.Hardware
	for i, m := range h.Motors {
		if bus.Unheard(s.Motor[i]) || math.IsNaN(float64(s.Position[i]-s.Position[i])) {
			return fmt.Errorf("the motor at %s gives no reading; check its power, its cable and its id", h.Address(m))
		}
	}
	for i, m := range h.Motors {
		raw := direction(m)*float64(s.Position[i]) + float64(m.Zero)
		step := raw - w.now.raw[i]
		if w.known && h.Traits(m).Wraps {
			step = math.Remainder(step, rotorTurn(m))
		}
		w.now.angle[i], w.now.raw[i] = w.now.angle[i]+step, raw
	}
	w.known = true
	q := h.Mounting.ToSensor(bus.Sample{Quaternion: s.Quaternion}).Quaternion
	w.now.up = quat(q).Mat().Z
	if s.Faults&hal.FaultIMU != 0 || !(math.Abs(w.now.up.Norm()-1) < 0.3) {
		return errors.New("the IMU is silent or frozen; check its power and its wiring")
	}
	if s.Age > maxAge {
		return fmt.Errorf("the readings are %v old; see what `trot doctor` says", s.Age.Round(time.Millisecond))
	}
	return nil
}

// read waits for a run of states. With still set, nothing may move during it.
func (w *watch) read(still bool) (mean reading, err error) {
	var first reading
	problem, n := errors.New("the robot answers too seldom; see what `trot doctor` says"), 0
	for end := w.clk.Now() + patience; n < readingStates; {
		if w.clk.Now() > end {
			return mean, problem
		}
		if err := w.tick(); err != nil {
			problem = err
			continue
		}
		moved := w.now.up.Sub(first.up).Norm()
		for i, a := range w.now.angle {
			moved = max(moved, math.Abs(a-first.angle[i]))
		}
		if n > 0 && still && moved > maxWobble {
			problem, n = errors.New("the robot does not keep still"), 0
		}
		if n == 0 {
			first, mean = w.now, reading{}
		}
		for i, a := range w.now.angle {
			mean.angle[i] += a / readingStates
		}
		mean.up, n = mean.up.Add(w.now.up), n+1
	}
	for i := range mean.raw {
		mean.raw[i] = mean.angle[i] + w.now.raw[i] - w.now.angle[i]
	}
	mean.up = unit(mean.up)
	return mean, nil
}

func direction(m backend.Motor) float64 {
	if m.Reversed {
		return -1
	}
	return 1
}

// rotorTurn is one turn of the motor's encoder, at the joint.
func rotorTurn(m backend.Motor) float64 { return m.Turn() / float64(m.Gear) }
