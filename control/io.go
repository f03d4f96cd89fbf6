package control

import (
	"time"

	"github.com/trotrt/trot/hal"
)

// Mode is what the robot is doing.
type Mode uint8

// The modes. Logs store their numbers.
const (
	ModePassive Mode = iota // limp and disarmed
	ModeStandingUp
	ModeStand
	ModePolicy
	ModeSittingDown
	ModeDamping // a fault, until it is cleared
	ModeJog     // one joint moves slowly, the others hold, on the policy's gains and little torque
)

var modeNames = []string{"passive", "standing_up", "stand", "policy", "sitting_down", "damping", "jog"}

// String is the mode's stable name.
func (m Mode) String() string { return nameOf(modeNames, m) }

// Request is something that the operator asks for. One that does not apply in the current mode is ignored.
type Request uint8

// The requests. Logs store their numbers.
const (
	RequestNone  Request = iota
	RequestStand         // from passive, jog or policy
	RequestWalk          // from stand
	RequestSit           // from jog, standing up, stand or policy; ends in passive
	RequestStop          // from any mode: damp at once
	RequestClear         // from damping to passive
	RequestJog           // from passive
)

var requestNames = []string{"none", "stand", "walk", "sit", "stop", "clear", "jog"}

// String is the request's stable name.
func (r Request) String() string { return nameOf(requestNames, r) }

// Link is how the exchange with the robot went.
type Link uint8

// The outcomes. Logs store their numbers.
const (
	LinkOK      Link = iota
	LinkTimeout      // no state this tick
	LinkDown         // the port is gone
)

// Input is everything that one tick depends on. Make one with [Controller.NewInput].
type Input struct {
	// Time is when the tick was due, on any monotonic clock. A gap of several periods means missed ticks.
	Time time.Duration
	// Delay is the previous tick's time from sensing to commanding.
	Delay time.Duration
	Link  Link
	State hal.State // ignored unless Link is LinkOK
	// WriteFailed reports that the previous tick's command may not have gone out.
	WriteFailed bool
	// DeviceReset says why Link is LinkDown: the driver returned [hal.ErrReset].
	DeviceReset bool
	// LinkError, unless "", is the driver's own words for this tick's failure, which a fault's message repeats.
	LinkError string

	Request Request
	// Policy selects among Config.Policies. A change takes effect by way of stand.
	Policy int
	// Velocity is vx, vy (m/s) and yaw rate (rad/s), as the operator gave them.
	Velocity [3]float32
	// SourceLost marks the tick on which whatever gave Velocity went away, and Velocity became zero.
	SourceLost bool
	// Extra has a value for each of [Controller.Extras]; NaN leaves one at its default.
	Extra []float32
	// External has an entry for each of [Controller.Externals].
	External []External
	// SpoilAction makes this tick's action NaN, to test the rule against that.
	SpoilAction bool
	// JogJoint is the index of the joint that moves in ModeJog. Velocity[0] is then its share of Limits.JogSpeed.
	JogJoint int
	// LateNetworks is the union of [policy.SlowNetwork.Late] over the policy in use. With every bit set,
	// Step runs no slow network.
	LateNetworks uint32
}

// External is the latest value of an external term.
type External struct {
	Values []float32
	Age    time.Duration // negative until there is a value
}

// Output is everything that one tick decides.
type Output struct {
	Command hal.Command
	Mode    Mode
	Policy  int // the one in use
	// Fault is why the mode is damping.
	Fault Fault
	// Warning is set on the one tick on which something is refused, found suspect, or
	// makes the robot sit down. Its code is FaultNone otherwise.
	Warning Fault
	// Rules are those that acted on this tick. Bit i of RangeClamped and TorqueClamped is joint i.
	Rules                       Rules
	RangeClamped, TorqueClamped uint32

	Velocity [3]float32 // the velocity command after its limits
	Estimate [3]float32 // the base's velocity in the body frame, measured or estimated

	// Inferred reports that the networks ran. Only then do Commands, Observation and Action have
	// values; they belong to the Controller, and last until the next Step.
	Inferred    bool
	Commands    []float32 // in the policy's order, unscaled
	Observation []float32
	Action      []float32              // raw
	Target      [hal.MaxJoints]float32 // before the joint's limits, in the hardware's order
	// Target[i] is an angle, unless bit i of one of these says that it is a speed or a torque.
	SpeedTargets, TorqueTargets uint32
}

// Rules is a set of the safety rules that act without a fault.
type Rules uint16

// The rules. Logs store their bits.
const (
	RuleBadAction     Rules = 1 << iota // an action was non-finite or absurd, and the targets held
	RuleRange                           // a target was clamped to a joint's range or speed limit
	RuleTorque                          // a command was eased to a joint's torque limit
	RuleBadState                        // the state was missing or wrong, and the command held
	RuleLate                            // ticks were missed, or the delay was too long
	RuleVelocityClamp                   // the velocity command was beyond its range
	RuleVelocitySlew                    // the velocity command changed too fast
	RuleSourceLost                      // the velocity command's source went away
	RuleSitDown                         // a warning made the robot sit
	RuleFailedWrite                     // the previous command may not have gone out
	RuleOverspeed                       // a joint moved faster than its limit
	RuleNetworkLate                     // a slow network was late, and its old outputs held
)

var ruleNames = []string{
	"bad_action", "range_clamp", "torque_clamp", "bad_state", "late", "velocity_clamp", "velocity_slew",
	"source_lost", "sit_down", "failed_write", "overspeed", "network_late",
}

// Names lists the stable names of the rules in the set, by rising bit.
func (r Rules) Names() []string {
	var names []string
	for i, name := range ruleNames {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func nameOf[T ~uint8](names []string, v T) string {
	if int(v) < len(names) {
		return names[v]
	}
	return "unknown"
}
