package session

import (
	"cmp"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/rehearse"
)

// Summary is the result of a run, as `trot run --json` prints it.
type Summary struct {
	Ticks       int64 `json:"ticks"`
	PolicyTicks int64 `json:"policy_ticks"`
	MissedTicks int64 `json:"missed_ticks"`
	// NonFiniteActions counts absurd actions too.
	NonFiniteActions int64            `json:"non_finite_actions"`
	LinkErrors       int64            `json:"link_errors"`
	Rules            map[string]int64 `json:"rules"`
	// Constraints are the limits that acted on most of a policy's ticks.
	Constraints []Constraint `json:"limits_on_most_ticks"`
	// NotInForce are the safety rules that could not act.
	NotInForce []preflight.Unenforced `json:"rules_not_in_force"`
	// Replies are those that a tick did not get, by cause. It is nil for a robot that has no serial line.
	Replies *port.Replies `json:"missed_replies,omitempty"`
	// Fault is the run's last, even if the operator cleared it, or why an automatic run could not begin.
	Fault *Fault `json:"fault"`
	// Cleared reports that the operator cleared that fault.
	Cleared bool `json:"cleared"`
	// SatDown is why the robot last sat down by itself.
	SatDown *Fault `json:"sat_down,omitempty"`

	WakeLate       loop.Percentiles `json:"wake_late_us"`
	Step           loop.Percentiles `json:"step_us"`
	SenseToCommand loop.Percentiles `json:"sense_to_command_us"`
	// StateToCommand is the host's share of that, on the ticks that ran a policy.
	StateToCommand loop.Percentiles `json:"state_to_command_us"`
	Rehearsal      *rehearse.Counts `json:"rehearsal,omitempty"`
	// SenseToDevice goes on until the command has crossed the wire. It is nil for a robot that cannot know that.
	SenseToDevice *loop.Percentiles `json:"sense_to_device_us,omitempty"`
	// Collections counts garbage collections, which a real-time run has only at its memory limit.
	Collections int `json:"garbage_collections"`

	Sim             *sim.Summary `json:"sim,omitempty"`
	SimulatedMotors string       `json:"simulated_motors,omitempty"`
	// OffCommand says that the simulated robot's velocity was far from the command, if it was.
	OffCommand string `json:"off_command,omitempty"`

	onlyStops bool // every fault was a stop that an operator asked for
}

// Fault is a control.Fault in words.
type Fault struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Describe returns nil for no fault.
func Describe(f control.Fault) *Fault {
	if f.Code == control.FaultNone {
		return nil
	}
	return &Fault{f.Code.String(), f.Message()}
}

// Summary sums up the ticks so far. Do not call it while another goroutine runs the session.
func (s *Session) Summary() Summary {
	c := s.stats
	fault, satDown := s.Faults()
	sum := Summary{
		Ticks: c.Ticks, PolicyTicks: c.PolicyTicks, MissedTicks: c.MissedTicks,
		NonFiniteActions: c.Rule(control.RuleBadAction), Rules: c.Rules(),
		LinkErrors: int64(s.board.now.State.LinkErrors) + c.FailedWrites,
		Fault:      Describe(fault), SatDown: Describe(satDown),
		Collections: s.collections, NotInForce: s.NotInForce, SimulatedMotors: s.SimulatedMotors(),
		WakeLate: c.WakeLate.Percentiles(), Step: c.Step.Percentiles(), SenseToCommand: c.Delay.Percentiles(),
	}
	sum.StateToCommand, sum.Rehearsal = c.Response.Percentiles(), s.rehearsed()
	sum.Cleared = s.board.fault.Code != control.FaultNone && s.board.now.Fault.Code == control.FaultNone
	sum.onlyStops = s.board.onlyStops && s.pilot.Refusal().Code == control.FaultNone
	if monitored, ok := s.Device.(port.Monitored); ok {
		replies := port.Total(monitored.Links())
		sum.Replies = &replies
	}
	if s.arrivals != nil {
		sum.SenseToDevice = new(s.arrivals.times.Percentiles())
	}
	sum.Constraints = s.clamps.constraints(s.Control.Robot.Joints, s.Policies)
	if s.World != nil {
		result := s.World.Summary()
		sum.Sim, sum.OffCommand = &result, s.asked.missedBy(&result)
	}
	return sum
}

// Faults are those of Summary, before they are put into words.
func (s *Session) Faults() (fault, satDown control.Fault) {
	return cmp.Or(s.board.fault, s.pilot.Refusal()), s.board.sitDown
}

// Failed reports a fault, a forced sit-down, or a fall in simulation.
func (s *Summary) Failed() bool {
	return s.Fault != nil || s.SatDown != nil || s.Sim != nil && s.Sim.Fell
}

// FailedBeyondClearedStops is like Failed, but overlooks stops that an operator asked for and then cleared.
func (s *Summary) FailedBeyondClearedStops() bool {
	rest := *s
	if s.Cleared && s.onlyStops {
		rest.Fault = nil
	}
	return rest.Failed()
}
