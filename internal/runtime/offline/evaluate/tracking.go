package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/safetext"
)

const (
	// trackTime leaves 4 s after the run-up, which is some ten strides.
	trackTime = 6 * time.Second
	// mostCommand, in m/s or rad/s, bounds a range that a config leaves as good as open.
	mostCommand = 5
)

// Tracking is how the robot followed commands across the policy's range.
type Tracking struct {
	// Range is that of vx, vy and the yaw rate.
	Range [3]policy.Range `json:"range"`
	// RMSError is each one's, over the walks that were finished. It is nil if none was.
	RMSError *[3]float64 `json:"rms_error"`
	Points   []Point     `json:"points"`
}

// Point is the walks at one command.
type Point struct {
	Command [3]float32 `json:"command"`
	// These count the walks that fell, that a safety rule ended, and that finished far from the command.
	Falls  int `json:"falls"`
	Stops  int `json:"stops"`
	Misses int `json:"misses"`
	// Velocity and Effort are those of the walks that were finished, or nil.
	Velocity *[3]float64 `json:"velocity"`
	Effort   *Effort     `json:"effort"`
}

// Effort is what a walk asks of the motors.
type Effort struct {
	// Power is mechanical. CostOfTransport is that over weight times speed, or nil for a robot that hardly travels.
	Power           float64  `json:"power_w"`
	CostOfTransport *float64 `json:"cost_of_transport"`
	// These are the highest of any joint, as shares of its limit.
	PeakTorque float64 `json:"peak_torque_share"`
	RMSTorque  float64 `json:"rms_torque_share"`
	// These are the shares of ticks on which a limit acted on any joint.
	TorqueClamped float64       `json:"torque_clamp_share"`
	RangeClamped  float64       `json:"range_clamp_share"`
	Joints        []JointEffort `json:"joints,omitempty"`
}

// JointEffort is one joint's part.
type JointEffort struct {
	Name          string  `json:"name"`
	Limit         float32 `json:"limit_nm"`
	PeakTorque    float64 `json:"peak_nm"`
	RMSTorque     float64 `json:"rms_nm"`
	TorqueClamped float64 `json:"torque_clamp_share"`
	RangeClamped  float64 `json:"range_clamp_share"`
}

// command is vx, vy and the yaw rate.
type command = [3]float32

// trainedRanges is [0, 0] for a command that the policy does not take.
func trainedRanges(p *policy.Policy) (ranges [3]policy.Range) {
	for i, velocity := range policy.VelocityCommands() {
		for _, c := range p.Spec().Commands {
			if c.Name == velocity.Name {
				ranges[i] = policy.Range{max(c.Range[0], -mostCommand), min(c.Range[1], mostCommand)}
			}
		}
	}
	return ranges
}

// listCommands begins with the usual walk. Then come standing, seven commands along each range, and some mixtures.
func listCommands(speed float32, ranges [3]policy.Range) []command {
	commands := []command{{speed}}
	add := func(c command) {
		for i, v := range c {
			if v != 0 { // zero is always allowed
				c[i] = min(max(float32(digits(float64(v), 2)), ranges[i][0]), ranges[i][1])
			}
		}
		if !slices.Contains(commands, c) {
			commands = append(commands, c)
		}
	}
	add(command{})
	for i, r := range ranges {
		for n := range 7 {
			var c command
			c[i] = (r[0]*float32(6-n) + r[1]*float32(n)) / 6
			add(c)
		}
	}
	for _, side := range []int{0, 1} {
		add(command{ranges[0][1], 0, ranges[2][side]})
		add(command{ranges[0][side] / 2, ranges[1][side] / 2, 0})
	}
	return commands
}

func (s *subject) trackingJobs() (jobs []job) {
	s.tracks = make([][]*outcome, len(s.commands))
	for i, c := range s.commands {
		s.tracks[i] = make([]*outcome, s.Seeds)
		for seed := range s.Seeds {
			jobs = append(jobs, job{1, func() (err error) {
				t := s.trial(seed)
				// The cap is there to be raised, so its owner needs to know what lies beyond it.
				t.command = c
				t.robot.Limits.MaxSpeed = 2 * mostCommand
				// The usual walk is the long one, and so is any that has a terrain to reach.
				if i > 0 && t.world.Terrain.IsFlat() {
					t.duration = trackTime
				}
				s.tracks[i][seed], err = t.walk()
				if err != nil {
					return fmt.Errorf("policy %s, at the command %g: %w", safetext.Line(s.Path), c, err)
				}
				return nil
			}})
		}
	}
	return jobs
}

func finished(walks []*outcome) []*outcome {
	return slices.DeleteFunc(slices.Clone(walks), func(o *outcome) bool { return !o.finished() })
}

// meanOf is the mean of a measure over the walks, rounded for the report.
func meanOf(walks []*outcome, measure func(*outcome) float64) float64 {
	var values []float64
	for _, o := range walks {
		values = append(values, measure(o))
	}
	return round(mean(values))
}

func (s *subject) tracking() Tracking {
	t := Tracking{Range: trainedRanges(s.Policy)}
	var squares [3][]float64
	for n, c := range s.commands {
		counts := map[grade]int{}
		for _, o := range s.tracks[n] {
			counts[o.grade]++
		}
		p := Point{Command: c, Falls: counts[fell], Stops: counts[stopped], Misses: counts[missed]}
		if walks := finished(s.tracks[n]); len(walks) > 0 {
			p.Velocity = new([3]float64)
			p.Effort = s.effort(walks)
			p.Effort.Joints = nil
			for i := range c {
				p.Velocity[i] = meanOf(walks, func(o *outcome) float64 { return o.velocity[i] })
				squares[i] = append(squares[i], meanOf(walks, func(o *outcome) float64 {
					miss := o.velocity[i] - float64(c[i])
					return miss * miss
				}))
			}
		}
		t.Points = append(t.Points, p)
	}
	if squares[0] != nil {
		t.RMSError = new([3]float64)
		for i := range squares {
			t.RMSError[i] = round(math.Sqrt(mean(squares[i])))
		}
	}
	return t
}

// leastTravel, in m/s, is the speed under which a cost of transport means nothing.
const leastTravel = 0.1

// effort is nil if none of the walks was finished.
func (s *subject) effort(walks []*outcome) *Effort {
	walks = finished(walks)
	if len(walks) == 0 {
		return nil
	}
	share := func(count func(*clampCounts) int) float64 {
		return meanOf(walks, func(o *outcome) float64 { return float64(count(&o.clamps)) / float64(o.clamps.ticks) })
	}
	e := &Effort{
		Power:         meanOf(walks, func(o *outcome) float64 { return o.effort.Power }),
		TorqueClamped: share(func(c *clampCounts) int { return c.torque }),
		RangeClamped:  share(func(c *clampCounts) int { return c.position }),
	}
	speed := meanOf(walks, func(o *outcome) float64 { return math.Hypot(o.velocity[0], o.velocity[1]) })
	if speed >= leastTravel && len(s.Robot.Bodies) > 0 {
		e.CostOfTransport = new(round(e.Power / ((mass(s.Robot) + s.Robot.Flaws.Payload) * physics.Gravity * speed)))
	}
	for i, j := range s.Robot.Joints {
		hardest := slices.MaxFunc(walks, func(a, b *outcome) int {
			return cmp.Compare(a.effort.PeakTorque[i], b.effort.PeakTorque[i])
		})
		joint := JointEffort{
			Name: j.Name, Limit: j.MaxTorque, PeakTorque: round(hardest.effort.PeakTorque[i]),
			RMSTorque:     meanOf(walks, func(o *outcome) float64 { return o.effort.RMSTorque[i] }),
			TorqueClamped: share(func(c *clampCounts) int { return c.torqueAt[i] }),
			RangeClamped:  share(func(c *clampCounts) int { return c.positionAt[i] }),
		}
		e.PeakTorque = max(e.PeakTorque, round(joint.PeakTorque/float64(j.MaxTorque)))
		e.RMSTorque = max(e.RMSTorque, round(joint.RMSTorque/float64(j.MaxTorque)))
		e.Joints = append(e.Joints, joint)
	}
	return e
}
