package mitcan

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	// registerTries is how often a motor that gives readings is asked for a register, before it is taken to have none.
	registerTries = 3
	// rangeTolerance allows for a range that was copied with four digits. It is 3 mrad in half a turn.
	rangeTolerance = 0.001
)

// inquiry is what a Damiao motor has told of its settings. Each poll asks it for one more.
type inquiry struct {
	values [len(registers)]uint32
	read   int  // how many of them
	tries  int  // for the next
	asked  bool // in the poll under way
	alive  bool // it has given a reading since it was asked
	told   bool // it has given the value too
}

// next is the request for a poll, if any.
func (q *inquiry) next(motorID int) (access, bool) {
	if q.asked && q.alive && !q.told {
		q.tries++
	}
	q.asked = q.read < len(registers) && q.tries < registerTries
	q.alive, q.told = false, false
	if !q.asked {
		return access{}, false
	}
	return access{motorID: motorID, action: readRegister, register: registers[q.read]}, true
}

func (q *inquiry) take(reply access) {
	if q.asked && q.read < len(registers) && reply.register == registers[q.read] {
		q.values[q.read] = reply.value
		q.read++
		q.tries, q.told = 0, true
	}
}

func (q *inquiry) value(register byte) (uint32, bool) {
	i := slices.Index(registers[:], register)
	return q.values[i], i < q.read
}

func (q *inquiry) wrongMode() bool {
	mode, known := q.value(regMode)
	return known && mode != mitMode
}

// Inspect holds a Damiao's settings against robot.yaml. The other dialects cannot tell theirs.
func (d *Driver) Inspect(motor int, _, _ float32) (advice []string, err error) {
	if d.Dialect != Damiao {
		return nil, nil
	}
	q := &d.states[motor].inquiry
	hostAdvice, hostErr := d.inspectHostID(motor)
	timeoutAdvice, timeoutErr := d.inspectTimeout(q)
	advice = slices.DeleteFunc([]string{timeoutAdvice, hostAdvice}, func(text string) bool { return text == "" })
	for _, err := range []error{inspectMode(q), inspectRanges(q, d.Ranges[motor]), timeoutErr, hostErr} {
		if err != nil {
			return advice, err
		}
	}
	return advice, nil
}

func inspectMode(q *inquiry) error {
	if !q.wrongMode() {
		return nil
	}
	mode, _ := q.value(regMode)
	return fmt.Errorf("the motor is in mode %d, expected MIT mode; set its control mode (register 10) to 1", mode)
}

func inspectRanges(q *inquiry, stated Ranges) error {
	var wrong []string
	for _, r := range []struct {
		name     string
		register byte
		stated   float32
	}{
		{"position", regPositionRange, stated.Position},
		{"velocity", regVelocityRange, stated.Velocity},
		{"torque", regTorqueRange, stated.Torque},
	} {
		bits, known := q.value(r.register)
		own := math.Float32frombits(bits)
		if known && !(math.Abs(float64(own/r.stated-1)) <= rangeTolerance) {
			wrong = append(wrong, fmt.Sprintf("%s range is %g, but robot.yaml says %g", r.name, own, r.stated))
		}
	}
	if wrong == nil {
		return nil
	}
	return fmt.Errorf("the motor's %s; put the motor's figures under `ranges`", strings.Join(wrong, ", and its "))
}

func (d *Driver) inspectTimeout(q *inquiry) (advice string, err error) {
	counts, known := q.value(regTimeout)
	own, wanted := time.Duration(counts)*timeoutUnit, d.Timeout.Round(timeoutUnit)
	switch {
	case !known:
		return "the motor does not tell its settings, so its mode, ranges and timeout are taken on trust; " +
			"check them with Damiao's tool, or update its firmware to 5013 or later", nil
	case own == wanted:
		return "", nil
	case wanted == 0:
		return fmt.Sprintf("the motor's timeout is %v, and robot.yaml gives none; "+
			"state it as motor_timeout_s, after setting it to 0.1 s or less", own), nil
	}
	found := fmt.Sprintf("the motor's timeout is %v", own)
	if own == 0 {
		found = "the motor has no timeout"
	}
	return "", fmt.Errorf("%s, but motor_timeout_s says %v; set its timeout (register 9) to %d, and save it",
		found, d.Timeout, wanted/timeoutUnit)
}

func (d *Driver) inspectHostID(motor int) (advice string, err error) {
	const fix = "give each motor a Master ID (register 7) of its own, such as 0x10 plus its id"
	own, known := d.states[motor].value(regHostID)
	if !known {
		return "", nil
	}
	if other := bus.Find(d.motors, int(own)); other >= 0 && other != motor {
		return "", fmt.Errorf("the motor replies on identifier %#x, which motor %d takes for commands; %s",
			own, own, fix)
	}
	// Two replies that start at once on one identifier destroy each other.
	shared := slices.ContainsFunc(d.states[:motor], func(earlier motorState) bool {
		id, known := earlier.value(regHostID)
		return known && id == own
	})
	if own == 0 || shared {
		return fmt.Sprintf("the motor replies on identifier %#x, where replies can collide; %s", own, fix), nil
	}
	return "", nil
}
