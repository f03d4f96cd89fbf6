package hil

import (
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/internal/clock"
)

const (
	// forever is longer than any run, and far from overflowing a time that it is added to.
	forever = 1000 * time.Hour
	// No robot survives this much. The bounds are there to refuse a wrong unit.
	maxDelay = time.Second
	maxPush  = 20 // m/s
)

// kind is a sort of fault. The order of the constants groups them, and the methods below rely on it.
type kind uint8

const (
	drop kind = iota
	corrupt
	repeat
	delay
	unplug
	stall
	slowHost
	failedWrite
	nanAction
	lateNetwork
	nanSensor
	wrongSensor
	offsetSensor
	scaledSensor
	noisySensor
	coarseSensor
	swappedQuaternion
	frozenSensor
	staleState
	hotMotor
	lowBattery
	staleExternal
	// The rest act on the robot itself, which must therefore be simulated.
	silentMotor
	motorError
	emergencyStop
	jam
	lag
	push
	busOff
	stalledQueue
	secondProgram
)

// kinds gives each its name in a file, and its keys beside the timing.
var kinds = [...]struct {
	name string
	keys []string
}{
	drop:              {"drop", []string{"rate", "direction", "line"}},
	corrupt:           {"corrupt", []string{"rate", "direction", "line"}},
	repeat:            {"repeat", []string{"rate", "direction", "line"}},
	delay:             {"delay", []string{"delay_s", "rate", "direction", "line"}},
	unplug:            {"unplug", []string{"line"}},
	stall:             {"stall", nil},
	slowHost:          {"slow_host", []string{"delay_s"}},
	failedWrite:       {"failed_write", nil},
	nanAction:         {"nan_action", nil},
	lateNetwork:       {"late_network", nil},
	nanSensor:         {"nan_sensor", []string{"sensor", "joint"}},
	wrongSensor:       {"wrong_sensor", []string{"sensor", "joint", "value"}},
	offsetSensor:      {"offset_sensor", []string{"sensor", "joint", "value"}},
	scaledSensor:      {"scaled_sensor", []string{"sensor", "joint", "value"}},
	noisySensor:       {"noisy_sensor", []string{"sensor", "joint", "value"}},
	coarseSensor:      {"coarse_sensor", []string{"sensor", "joint", "value"}},
	swappedQuaternion: {"swapped_quaternion", nil},
	frozenSensor:      {"frozen_sensor", []string{"sensor", "joint", "where"}},
	staleState:        {"stale_state", []string{"delay_s"}},
	hotMotor:          {"hot_motor", []string{"joint", "temperature_c", "where"}},
	lowBattery:        {"low_battery", []string{"voltage_v"}},
	staleExternal:     {"stale_external", []string{"name"}},
	silentMotor:       {"silent_motor", []string{"joint"}},
	motorError:        {"motor_error", []string{"joint"}},
	emergencyStop:     {"emergency_stop", nil},
	jam:               {"jam", []string{"joint"}},
	lag:               {"lag", []string{"delay_s"}},
	push:              {"push", []string{"velocity_m_s"}},
	busOff:            {"bus_off", []string{"line"}},
	stalledQueue:      {"stalled_queue", []string{"line"}},
	secondProgram:     {"second_program", []string{"line"}},
}

func (k kind) String() string { return kinds[k].name }

// hitsSomeFrames reports whether the kind acts on single frames, at a rate.
func (k kind) hitsSomeFrames() bool { return k <= delay }

// actsOnLine reports whether the kind acts between the host and the devices.
func (k kind) actsOnLine() bool { return k <= unplug }

// falsifiesState reports whether the kind changes what a state says.
func (k kind) falsifiesState() bool {
	return k >= nanSensor && k <= lowBattery || k == motorError || k == emergencyStop
}

type direction uint8

const (
	bothWays direction = iota
	toRobot
	toHost
)

// fault is one entry of a timeline. Each kind uses a few of the fields.
type fault struct {
	kind              kind
	where             string // in the file
	at, length, every time.Duration

	rate      float64
	delay     time.Duration
	direction direction
	line      string // "" for all
	joints    []int
	sensor    sensor
	value     float32
	onDevice  bool
	push      [3]float64
	input     int // the external term, or -1 for all
}

// left is how much longer the fault lasts at time t, or 0 if it is not on.
func (f *fault) left(t time.Duration) time.Duration {
	since := t - f.at
	if since < 0 {
		return 0
	}
	if f.every != 0 {
		since %= f.every
	}
	return max(f.length-since, 0)
}

func (f *fault) needsPlant() bool { return f.kind >= silentMotor || f.onDevice }

// schedule is a run's faults as a function of time, so that the tick and a plant
// on another goroutine agree on them without a word to each other.
type schedule struct {
	clock  clock.Clock
	faults []fault
	seed   uint64
	origin atomic.Int64  // the scenario's time 0, on the clock
	acted  []atomic.Bool // by fault
}

func newSchedule(clk clock.Clock, faults []fault, seed int) *schedule {
	s := &schedule{clock: clk, faults: faults, seed: uint64(seed), acted: make([]atomic.Bool, len(faults))}
	s.suspend()
	return s
}

// begin puts the scenario's time 0 at a time of the clock.
func (s *schedule) begin(origin time.Duration) { s.origin.Store(int64(origin)) }

// suspend makes the time negative, which ends every fault.
func (s *schedule) suspend() { s.begin(s.clock.Now() + forever) }

func (s *schedule) timeOf(onClock time.Duration) time.Duration {
	return onClock - time.Duration(s.origin.Load())
}

func (s *schedule) now() time.Duration { return s.timeOf(s.clock.Now()) }

// on yields the faults that are on at time t and that wanted picks, and notes that they have acted.
func (s *schedule) on(t time.Duration, wanted func(*fault) bool) iter.Seq2[int, *fault] {
	return func(yield func(int, *fault) bool) {
		for i := range s.faults {
			if f := &s.faults[i]; f.left(t) > 0 && wanted(f) {
				s.acted[i].Store(true)
				if !yield(i, f) {
					return
				}
			}
		}
	}
}

func ofKind(wanted ...kind) func(*fault) bool {
	return func(f *fault) bool { return slices.Contains(wanted, f.kind) }
}

// has reports whether such a fault is on at time t.
func (s *schedule) has(t time.Duration, wanted func(*fault) bool) (found bool) {
	for range s.on(t, wanted) {
		found = true
	}
	return found
}

// delay sums the delays of the faults of one kind that are on now.
func (s *schedule) delay(k kind) (sum time.Duration) {
	for _, f := range s.on(s.now(), ofKind(k)) {
		sum += f.delay
	}
	return sum
}
