package evaluate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/safetext"
)

// MaxPolicies is as many as a plot's colours tell apart.
const MaxPolicies = 8

const (
	// Margins are those of a walk straight ahead, at a speed that nearly every policy was trained at.
	usualSpeed = 0.5 // m/s
	walkTime   = 10 * time.Second
)

// Candidate is a policy to evaluate.
type Candidate struct {
	Path   string
	Policy *policy.Policy
}

// Options say what the policies are tried on.
type Options struct {
	Robot *config.Robot
	// World has the first seed. Its terrain is for tracking alone: margins start from flat ground.
	World sim.Options
	// Seeds is how many each walk is made with.
	Seeds int
	// Clock times the policies on this computer.
	Clock clock.Clock
	// Progress hears of the share that is done, and Warn of what a run would warn of. Calls never overlap.
	Progress func(share float64)
	Warn     func(string)
}

// Result is what `trot evaluate --json` prints.
type Result struct {
	Robot  string `json:"robot"`
	Motors string `json:"simulated_motors"`
	// Flaws are robot.yaml's, which every walk has.
	Flaws     []string  `json:"simulated_flaws,omitempty"`
	Scene     string    `json:"scene,omitempty"`
	Terrain   string    `json:"terrain"`
	FirstSeed uint64    `json:"first_seed"`
	Seeds     int       `json:"seeds"`
	Walks     int       `json:"walks"`
	Policies  []*Report `json:"policies"`
}

// Report is one policy's.
type Report struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// OK is false if the robot as it is cannot be expected to finish a walk. Verdict says why.
	OK      bool   `json:"ok"`
	Verdict string `json:"verdict"`
	// Speed is the command of the walks that give the effort and the margins.
	Speed    float64  `json:"speed_m_s"`
	Tracking Tracking `json:"tracking"`
	// Effort is nil if no walk at that speed was finished.
	Effort *Effort `json:"effort"`
	// These hold, by the key of each sweep, the first level at which the robot falls; at which a safety rule ends the
	// walk, or sooner; and at which it misses its command, or sooner. Each is nil if that never happens.
	Margins      map[string]*float64 `json:"margins"`
	Stopped      map[string]*float64 `json:"stopped"`
	CommandLost  map[string]*float64 `json:"command_lost"`
	Sweeps       []*Sweep            `json:"sweeps"`
	Delay        Delay               `json:"expected_delay"`
	SlowNetworks []SlowNetwork       `json:"slow_networks,omitempty"`
}

// subject is one policy on the robot, and the walks that are made of it.
type subject struct {
	*Options
	Candidate
	speed float32
	delay Delay
	slow  []SlowNetwork
	// tracks holds an outcome for each command and seed, and searches one for each axis and seed.
	commands []command
	tracks   [][]*outcome
	axes     []*axis
	searches [][]*search
}

// Run makes every walk. The same options give the same result, but for the time that this computer takes.
func Run(candidates []Candidate, o Options) (*Result, error) {
	if len(candidates) > MaxPolicies {
		return nil, fmt.Errorf("there are %d policies, and %d at most can be compared", len(candidates), MaxPolicies)
	}
	result := &Result{
		Robot: o.Robot.Name, Flaws: o.Robot.Flaws.Lines(o.Robot.JointNames()), Scene: o.World.Scene,
		Terrain: o.World.Terrain.String(), FirstSeed: o.World.Seed, Seeds: o.Seeds,
	}
	var subjects []*subject
	var jobs []job
	for _, c := range candidates {
		s := &subject{Options: &o, Candidate: c}
		motors, err := s.prepare()
		if err != nil {
			return nil, fmt.Errorf("policy %s: %w", safetext.Line(c.Path), err)
		}
		result.Motors = motors
		subjects = append(subjects, s)
		jobs = slices.Concat(jobs, s.marginJobs(), s.trackingJobs())
	}
	if err := runAll(jobs, o.Progress); err != nil {
		return nil, err
	}
	for _, s := range subjects {
		result.Policies = append(result.Policies, s.report(candidates))
		result.Walks += s.walks()
	}
	return result, nil
}

// prepare refuses what no walk could be made with, before the first one. It returns what stands in for the motors.
func (s *subject) prepare() (motors string, err error) {
	spec := s.Policy.Spec()
	if wanted := perception.Unsupplied(perception.InputsOf(&spec), true); len(wanted) > 0 {
		return "", safetext.Errorf("it observes %q, which only your own program can supply; "+
			"`trot hil --sweep` can give it fixed values", wanted[0].Name)
	}
	run, err := session.Open(session.Plan{
		Robot: s.Robot, Policies: []*policy.Policy{s.Policy}, Connect: session.AsDescribed(s.World), Warn: s.Warn,
	})
	if err != nil {
		return "", err
	}
	if err := run.Close(); err != nil {
		return "", err
	}
	s.speed = max(0, min(usualSpeed, trainedRanges(s.Policy)[0][1], s.Robot.Limits.MaxSpeed))
	s.delay = s.expectedDelay()
	s.slow = timeSlowNetworks(s.Policy, s.Clock)
	s.axes = s.listAxes()
	s.commands = listCommands(s.speed, trainedRanges(s.Policy))
	return run.SimulatedMotors(), nil
}

// trial is a plain walk with the nth seed.
func (s *subject) trial(n int) trial {
	t := trial{
		robot: *s.Robot, policy: s.Policy, world: s.World, command: [3]float32{s.speed}, duration: walkTime,
	}
	t.world.Seed += uint64(n)
	t.robot.Flaws = s.Robot.Flaws.Clone()
	t.robot.Flaws.Noise = cmp.Or(t.robot.Flaws.Noise, 1)
	return t
}

func (s *subject) walks() int {
	count := len(s.commands) * s.Seeds
	for _, k := range slices.Concat(s.searches...) {
		count += k.walks
	}
	return count
}

func (s *subject) report(all []Candidate) *Report {
	r := &Report{
		Name: s.Policy.Spec().Name, Path: s.Path, Speed: round(float64(s.speed)), Delay: s.delay,
		SlowNetworks: s.slow,
		Margins:      map[string]*float64{}, Stopped: map[string]*float64{}, CommandLost: map[string]*float64{},
	}
	// Checkpoints of one run tend to share a name.
	namesake := func(c Candidate) bool { return c.Path != s.Path && c.Policy.Spec().Name == r.Name }
	if r.Name == "" || slices.ContainsFunc(all, namesake) {
		r.Name = s.Path
	}
	r.Tracking = s.tracking()
	r.Effort = s.effort(s.tracks[0])
	for i, a := range s.axes {
		sweep := summarise(a, s.searches[i])
		r.Sweeps = append(r.Sweeps, sweep)
		r.Margins[a.key] = sweep.Falls
		r.Stopped[a.key] = sweep.Stopped
		r.CommandLost[a.key] = sweep.CommandLost
	}
	r.OK, r.Verdict = r.judge()
	return r
}

// judge goes by the slow networks, and then by the sweep of delay, which begins with the robot as it is.
func (r *Report) judge() (ok bool, verdict string) {
	for _, n := range r.SlowNetworks {
		if n.late() {
			return false, n.sentence() + ", so a run here would be refused. In these walks it was never late."
		}
	}
	sweep, expected := r.Sweeps[0], r.Delay.Total
	reached := func(margin *float64, level float64) bool { return margin != nil && *margin <= level }
	delay := fmt.Sprintf("the %s of delay that is expected", milliseconds(expected))
	switch {
	case reached(sweep.Falls, sweep.From):
		return false, "It does not finish a walk even with nothing added: " + sweep.FallsBy + "."
	case reached(sweep.Stopped, sweep.From):
		return false, "Even with nothing added, a safety rule ends its walk: " + sweep.StoppedBy + "."
	case reached(sweep.Stopped, expected):
		return false, "It does not finish a walk with " + delay + "."
	case reached(sweep.CommandLost, sweep.From):
		return true, "It stays up, but misses its command even with nothing added."
	case reached(sweep.CommandLost, expected):
		return true, "It stays up, but misses its command with " + delay + "."
	case sweep.CommandLost == nil:
		return true, "It follows its command with all the delay that was tried, " + milliseconds(sweep.To) + "."
	}
	return true, fmt.Sprintf("It has %s to spare: it loses its command at %s, against %s.",
		milliseconds(*sweep.CommandLost-expected), milliseconds(*sweep.CommandLost), delay)
}
