package bus

import (
	"math/bits"
	"time"

	"github.com/trotrt/trot/hal"
)

// Protocol speaks to the motors of one line, which it knows by their place in
// the line's list. It does no I/O, and does not allocate once they have all answered.
type Protocol interface {
	Traits() Traits
	// Poll plans a round that reads every motor, and keeps each at what it was last told.
	// missed are those that gave no reading in the last such round.
	Poll(r *Round, missed Set)
	// Command plans a round that sends a target to every motor. With hal.Damp, that is the bus's safe state.
	Command(r *Round, drive hal.Drive, targets []Target)
	// Split finds replies in a Stream.
	Split(p []byte) int
	// Decode names the motor that sent a reply, or gives -1. The reading is nil if the reply holds none.
	Decode(frame []byte) (motor int, reading *Reading)
}

// Repeater is a Protocol with no request that only reads, so that it polls by repeating the last command.
type Repeater interface {
	// PollWith sets what it repeats until the first Command.
	PollWith(targets []Target)
}

// Inspector is a Protocol that reads the motors' settings.
type Inspector interface {
	// Inspect gives advice on a motor that has answered, and an error if it cannot be driven.
	// Its joint's limits need the shaft to reach from lo to hi.
	Inspect(motor int, lo, hi float32) (advice []string, err error)
}

// Clearer is a Protocol whose motors keep an error until they are told to drop it.
type Clearer interface {
	// Clear has the next Commands tell them. The operator has cleared a fault, or started a run.
	Clear()
}

// Watcher is a Protocol that can tell what is wrong with its line as a whole.
type Watcher interface {
	// LineFault is hal.MotorOK, or the status of every motor on the line.
	LineFault() hal.MotorStatus
}

// Limiter is a Protocol whose motors can be told the most torque that they may give.
type Limiter interface {
	LimitTorque(motor int, most float32)
}

// Traits is what the shared code must know of a Protocol.
type Traits struct {
	Signals hal.Signals
	// Turnaround is what each reply takes beyond its bytes on the serial line.
	Turnaround time.Duration
	// CommandSize is the bytes of one active command to all motors, replies included. Zero means as many as a poll.
	CommandSize int
	// CommandExcess is for the latter case: the bytes by which that command is longer than a poll.
	CommandExcess int
	// FixedRate, if not empty, names the line's rate in messages, as it has no baud rate to choose.
	FixedRate string
	// LosesTurns says that a motor forgets its whole turns when its power is cut.
	LosesTurns bool
	// IfSilent, if not empty, is one more thing to check when no motor answers.
	IfSilent string
	// Ceilings has, for each motor, the largest of each value that can be sent. Zero is no limit.
	Ceilings []Target
}

// Target is a command at the shaft that the motor itself measures.
type Target struct{ Position, Velocity, Kp, Kd, Torque float32 }

// Reading is a motor's state, at the shaft that it measures.
type Reading struct {
	Position, Velocity, Torque float32
	Temperature, Voltage       float32
	Status                     hal.MotorStatus
}

// Set is some of a line's motors, a bit for each.
type Set uint32

// All is the first n motors.
func All(n int) Set { return Set(uint64(1)<<n - 1) }

// Has reports whether the motor is in the set.
func (s Set) Has(motor int) bool { return s>>motor&1 != 0 }

func (s Set) count() int { return bits.OnesCount32(uint32(s)) }

// Round is a series of exchanges. A line may be half duplex, so each starts once the last is answered.
type Round struct {
	// Out is what to send. A Protocol appends to it.
	Out       []byte
	exchanges []exchange
}

type exchange struct {
	from, to  int // in Out
	awaited   Set
	replySize int
	required  bool
}

// Expect ends an exchange: what was appended since the last draws a reply of about size bytes from each awaited motor.
func (r *Round) Expect(awaited Set, size int) {
	from := 0
	if n := len(r.exchanges); n > 0 {
		from = r.exchanges[n-1].to
	}
	r.exchanges = append(r.exchanges, exchange{from: from, to: len(r.Out), awaited: awaited, replySize: size})
}

// Require has the rest of the round sent only if the exchange that was just ended is answered.
func (r *Round) Require() { r.exchanges[len(r.exchanges)-1].required = true }

func (r *Round) clear() { r.Out, r.exchanges = r.Out[:0], r.exchanges[:0] }

// Clamp limits v to a range, and takes NaN to the point of it that is nearest zero.
func Clamp(v, lo, hi float32) float32 {
	if v != v {
		v = 0
	}
	return min(max(v, lo), hi)
}
