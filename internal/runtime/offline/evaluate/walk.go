package evaluate

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/session"
)

// trial is one walk to be made, from lying on the floor. Its robot's flaws are its own to change.
type trial struct {
	robot    config.Robot
	policy   *policy.Policy
	world    sim.Options
	command  [3]float32
	duration time.Duration
	// push is the size of each of pushes, in m/s.
	push float64
}

// pushes come from the right, the left, the front and the back. They cancel out of the mean velocity.
var pushes = [][2]float64{{0, 1}, {0, -1}, {-1, 0}, {1, 0}}

const (
	// pushInterval fits all four pushes into a walk, and leaves time to recover from each.
	pushInterval = 1800 * time.Millisecond
	// The first push comes within this time after the run-up, by the seed, so that pushes meet every phase of a stride.
	pushSpread = 700 * time.Millisecond
)

// grade is how a walk ended. Each is worse than the one before.
type grade int

const (
	followed grade = iota
	missed         // it finished, far from its command
	stopped        // a safety rule ended it
	fell
)

// outcome is a walk that has been made. Only one that finished has measurements.
type outcome struct {
	grade grade
	// rule is the code of the fault that stopped it, and fall says how it fell.
	rule, fall string
	velocity   [3]float64
	effort     sim.Effort
	clamps     clampCounts
}

func (o *outcome) finished() bool { return o.grade < stopped }

// clampCounts are the ticks after the run-up, and those on which a limit acted: at all, and on each joint.
type clampCounts struct {
	ticks, torque, position int
	torqueAt, positionAt    [hal.MaxJoints]int
}

func (c *clampCounts) add(out *control.Output, joints int) {
	c.ticks++
	if out.TorqueClamped != 0 {
		c.torque++
	}
	if out.RangeClamped != 0 {
		c.position++
	}
	for i := range joints {
		c.torqueAt[i] += int(out.TorqueClamped >> i & 1)
		c.positionAt[i] += int(out.RangeClamped >> i & 1)
	}
}

// walk ends as soon as its outcome is known. It does not wait for the robot to sit down.
func (t *trial) walk() (*outcome, error) {
	s, err := session.Open(session.Plan{
		Robot: &t.robot, Policies: []*policy.Policy{t.policy}, Connect: session.AsDescribed(t.world), Auto: true,
	})
	if err != nil {
		return nil, err
	}
	s.Desk.NewSource(0).SetVelocity(t.command)
	world := s.World.(*sim.World)
	o := new(outcome)
	random := rand.New(rand.NewPCG(t.world.Seed, 0))
	nextPush := sim.RunUp + time.Duration(random.Int64N(int64(pushSpread)))
	left := pushes
	var walked time.Duration
	err = s.RunUntil(func(tick *loop.Tick) bool {
		if tick.Out.Mode != control.ModePolicy {
			return walked > 0 || tick.Out.Mode == control.ModeDamping || s.Over()
		}
		walked += s.Period()
		if walked > sim.RunUp {
			o.clamps.add(tick.Out, len(t.robot.Joints))
		}
		if t.push > 0 && len(left) > 0 && walked >= nextPush {
			world.Push([3]float64{t.push * left[0][0], t.push * left[0][1], 0})
			left = left[1:]
			nextPush += pushInterval
		}
		return walked >= t.duration || world.Truth().Fell
	})
	if err := errors.Join(err, s.Close()); err != nil {
		return nil, err
	}
	o.judge(s.Summary(), world)
	return o, nil
}

func (o *outcome) judge(sum session.Summary, world *sim.World) {
	const tippedOver = math.Pi / 4 // it only chooses the words for a fall
	switch {
	case sum.Sim.Fell && world.Truth().Tilt > tippedOver:
		o.grade, o.fall = fell, "it tipped over"
	case sum.Sim.Fell:
		o.grade, o.fall = fell, "its body touched the ground"
	case sum.Fault != nil:
		o.grade, o.rule = stopped, sum.Fault.Code
	case sum.SatDown != nil:
		o.grade, o.rule = stopped, sum.SatDown.Code
	case sum.Sim.MeanVelocity == nil:
		o.grade, o.rule = stopped, "it never walked"
	default:
		o.velocity = *sum.Sim.MeanVelocity
		o.effort = world.Effort()
		if sum.OffCommand != "" {
			o.grade = missed
		}
	}
}

// lenient has each rule that judges the motion at its loosest, to see whether the policy itself would have fallen.
// The limits on commands, ranges and torques stay, since they shape the gait.
func lenient(l control.Limits) control.Limits {
	l.TorqueLimitTime = time.Minute
	l.MaxTilt, l.ArmTilt = 3.2, 3.2 // over π, which no tilt reaches
	l.ArmMargin = 3
	l.MaxJointSpeed = 1e4
	l.MaxAngleJump = 100
	l.MaxSpeedJump = 2e4
	l.MaxAttitudeError = 100
	l.MaxOverspeed = 1000
	l.MinTravelShare = 0
	l.MinClearance = -10
	l.MaxVelocityDoubt = 1
	l.HoldTime = time.Second
	l.MaxBadShare = 1
	return l
}
