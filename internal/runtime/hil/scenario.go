package hil

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

const (
	format = 1
	// These bound a run's trace, which is kept in memory, and the work on each tick.
	maxDuration = 10 * time.Minute
	maxEntries  = 256 // of a timeline, and of the expectations
	// MaxSeed is the highest seed; the lowest is 0.
	MaxSeed = 1<<31 - 1
)

// Scenario is a scenario file, read and checked, with its robot and policy.
type Scenario struct {
	Path string
	Seed int
	// Blanks warns of each key that has no value, in the scenario, its robot or its policy.
	Blanks []string

	robot  *config.Robot
	policy *policy.Policy
	// badPolicy is why policy is nil, which may be the refusal that is expected.
	badPolicy error
	// foreign is a robot or policy that the file names and Defaults do not.
	foreign string
	// unmet, unless "", says which of the scenario's `needs` its robot or policy lacks.
	unmet      string
	demoPolicy bool
	// ownLimits are the robot's, before the scenario changed any.
	ownLimits control.Limits

	terrain  terrain.Spec
	noisy    bool // the simulated sensors
	flawed   bool // the scenario gives the simulated robot flaws
	start    control.Mode
	duration time.Duration
	orders   []order // by time
	supplies []supply
	faults   []fault
	checks   []check
	refusal  string // unless "", the run must be refused with these words
}

// Defaults, where set, take the place of the demo robot and the demo policy.
type Defaults struct {
	Robot, Policy string
	// Factory takes Robot as its maker ships it, on a network. A robot that a scenario names is as its file says.
	Factory bool
}

// Load reads the scenario at path.
func Load(path string, d Defaults) (*Scenario, error) {
	root, err := yamlfile.Load(path)
	if err != nil {
		return nil, err
	}
	s, err := read(root, path, d)
	if err == nil {
		s.Blanks = append(s.Blanks, root.Blanks()...)
	}
	return s, err
}

func read(root *yamlfile.Node, path string, d Defaults) (s *Scenario, err error) {
	root.Keys("format", "robot", "policy", "needs", "seed", "noise", "safety", "start", "duration_s", "timeline",
		"expect", "refused", "terrain", flaw.Section).Format(format)
	s = &Scenario{Path: path, Seed: root.Get("seed").IntOr(0, MaxSeed, 1)}
	s.noisy = root.Get("noise").Bool()
	s.readTerrain(root.Get("terrain"))
	s.readRefusal(root)
	robot := s.locate(root.Get("robot"), d.Robot, config.RobotPresets())
	policy := s.locate(root.Get("policy"), d.Policy, nil)
	if err := root.Err(); err != nil {
		return nil, err
	}

	if s.robot, err = config.LoadRobotFor(robot, d.Factory && sameFile(robot, d.Robot)); err != nil {
		return nil, placeError(root.Get("robot"), err)
	}
	s.ownLimits = s.robot.Limits
	s.demoPolicy = policy == config.Demo
	s.readNeeds(root.Get("needs"))
	s.robot.OverrideSafety(root.Get("safety"))
	s.flawed = len(root.Get(flaw.Section).Entries()) > 0
	s.robot.Flaws = s.robot.Flaws.Read(root.Get(flaw.Section), s.robot.JointNames())

	var policyBlanks []string
	s.policy, policyBlanks, s.badPolicy = config.LoadPolicyWithBlanks(policy)
	s.Blanks = slices.Concat(s.robot.Blanks, policyBlanks)
	if s.refusal != "" {
		return s, root.Err()
	}
	if s.badPolicy != nil {
		return nil, placeError(root.Get("policy"), s.badPolicy)
	}

	s.readRun(root)
	return s, root.Err()
}

// readRun reads what a scenario has unless it expects a refusal. It needs the robot and the policy.
func (s *Scenario) readRun(root *yamlfile.Node) {
	starts := []control.Mode{control.ModePolicy, control.ModeStand, control.ModePassive}
	s.start = starts[root.Get("start").Choice("policy", "stand", "passive")]
	s.duration = root.Get("duration_s").Required().Seconds(s.policy.Period(), maxDuration, maxDuration)
	for _, entry := range entries(root.Get("timeline")) {
		s.readEvent(entry)
	}
	slices.SortStableFunc(s.orders, func(a, b order) int { return cmp.Compare(a.at, b.at) })
	for _, entry := range entries(root.Get("expect")) {
		s.readExpectation(entry)
	}
	if len(s.checks) == 0 && s.unmet == "" && len(root.Get("expect").Items()) > 0 {
		s.unmet = "all that it expects is only for other kinds of back end"
	}
	if len(root.Get("expect").Items()) == 0 {
		root.Get("expect").Fail("the scenario expects nothing, so it would pass whatever happened; " +
			"add an entry such as `- {fell: false}`")
	}
}

func entries(n *yamlfile.Node) []*yamlfile.Node {
	if count := len(n.Items()); count > maxEntries {
		n.Fail("there are %d entries, and the limit is %d; `every_s` repeats a fault", count, maxEntries)
		return nil
	}
	return n.Items()
}

func (s *Scenario) readTerrain(n *yamlfile.Node) {
	if !n.Present() {
		return
	}
	var err error
	if s.terrain, err = terrain.Parse(n.Text()); err != nil {
		n.Fail("%w", err)
	}
}

func (s *Scenario) readRefusal(root *yamlfile.Node) {
	refused := root.Get("refused")
	if !refused.Present() {
		return
	}
	s.refusal = strings.TrimSpace(refused.Text())
	if s.refusal == "" || s.refusal == "true" || s.refusal == "false" {
		refused.Fail("give some words of the refusal, so that no other error can pass for it")
	}
	for _, key := range []string{"start", "duration_s", "timeline", "expect"} {
		if root.Get(key).Present() {
			root.Get(key).Fail("this cannot go with `refused`: a run that is refused never starts")
		}
	}
}

// locate finds the robot or the policy that n names: one that is built in, or a path from the scenario's folder.
func (s *Scenario) locate(n *yamlfile.Node, chosen string, builtIn []string) string {
	if !namesOwn(n) {
		return cmp.Or(chosen, config.Demo)
	}
	name := n.Text()
	if !slices.Contains(builtIn, name) && !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(s.Path), name)
	}
	if !sameFile(name, chosen) {
		s.foreign = n.Key() + " " + name
	}
	return name
}

func namesOwn(n *yamlfile.Node) bool { return n.Present() && n.Text() != config.Demo }

// placeError places an error at n, unless it comes from Defaults.
func placeError(n *yamlfile.Node, err error) error {
	if !namesOwn(n) {
		return err
	}
	n.Fail("%w", err)
	return n.Err()
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
