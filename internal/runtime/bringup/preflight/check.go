package preflight

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/safetext"
)

// Level is how a check came out.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failure Level = "fail"
)

// Finding is the outcome of one check.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
}

// Findings are in the order of the checks.
type Findings []Finding

// Passed reports whether no check failed.
func (f Findings) Passed() bool {
	return !slices.ContainsFunc(f, func(one Finding) bool { return one.Level == Failure })
}

func (f *Findings) add(check string, level Level, format string, args ...any) {
	*f = append(*f, Finding{Check: check, Level: level, Message: safetext.Sprintf(format, args...)})
}

// Check judges a policy's golden files, its gains, and its first tick on a standing robot, and how it fits
// the robot, which may be nil. An error means that a file cannot be read.
func Check(p *policy.Policy, robot *hal.Description, limits control.Limits) (f Findings, err error) {
	spec := p.Spec()
	f.add("widths", OK, "the observations fit the networks, and the action fits its %d joints",
		len(spec.ActionJoints()))
	for i, n := range spec.Networks {
		report, err := verify(p, i)
		switch {
		case errors.Is(err, ErrUnsafe):
			f.add("golden", Failure, "%s", strings.TrimPrefix(err.Error(), ErrUnsafe.Error()+": "))
		case err != nil:
			return nil, err
		case report != nil:
			f.add("golden", OK, "%s agrees with %s in %d cases", n.File, n.Golden, report.Cases)
		}
	}

	f.standing(p, limits)
	f.constantAction(p)
	f.firstSpeedsAndTorques(p, robot)
	f.commands(p)
	if robot != nil {
		f.fit(p, robot, limits)
		f.wheelAngles(&spec, robot)
	}
	f.externals(&spec)
	f.gains(&spec, robot)
	f.symmetry(&spec, robot)
	return f, nil
}

// standing judges the first tick on a robot that stands level and still.
func (f *Findings) standing(p *policy.Policy, limits control.Limits) {
	pipe, problem := stand(p)
	f.outlier(pipe)
	if problem != "" {
		f.add("standing", Failure, "%s", problem)
		return
	}
	spec := p.Spec()
	for i, a := range pipe.Action() {
		if math.Abs(float64(a)) > float64(limits.MaxAction) {
			f.add("standing", Failure, "on a robot that stands still, the action for %s is %.4g, "+
				"beyond ±%g, which is a fault\n"+
				"  was the model exported without its normaliser?", spec.ActionJoints()[i], a, limits.MaxAction)
			return
		}
	}
	pipe.Commit(1)
	f.firstTargets(&spec, pipe.Targets())
}

// outlier scores an observation against the normaliser in the model, if that has one.
func (f *Findings) outlier(pipe *policy.Pipeline) {
	name, score := pipe.Outlier()
	switch {
	case score > policy.FarOut:
		f.add("normaliser", Failure,
			"standing, %s is %.1f standard deviations from what the model's normaliser saw in training\n"+
				"  compare that term's place, scale and sign with training; a correct policy scores up to about 3",
			name, score)
	case name != "":
		f.add("normaliser", OK, "standing, every term is within %.1f standard deviations of training", score)
	}
}

// firstTargets warns of a policy that would lunge from its default pose.
func (f *Findings) firstTargets(spec *policy.Spec, targets []float32) {
	controls := spec.Controls()
	worst, step := 0, 0.0
	for i, target := range targets {
		if d := math.Abs(float64(target - spec.DefaultPose[i])); d > step && controls[i].Angular() {
			worst, step = i, d
		}
	}
	// Walking policies begin with under 0.8 rad.
	const lunge = 1.5
	if step > lunge {
		f.add("standing", Warning,
			"on a robot that stands still, the first target for %s is %.2f rad from the default pose\n"+
				"  compare `action.scale` and `action.offset` with training", spec.Joints[worst], step)
		return
	}
	if slices.ContainsFunc(controls, policy.Control.Angular) {
		f.add("standing", OK, "standing, the first targets are within %.2f rad of the default pose", step)
	}
}

// fit makes the checks that the controller makes before every run.
func (f *Findings) fit(p *policy.Policy, robot *hal.Description, limits control.Limits) {
	if _, err := control.New(control.Config{Robot: *robot, Limits: limits, Policies: []*policy.Policy{p}}); err != nil {
		f.add("robot", Failure, "%v", err)
		return
	}
	f.add("robot", OK, "robot %s has every joint and signal, and the default pose is within its limits", robot.Name)
	_, needsVelocity := terms.Reader(terms.LinearVelocity, p.Uses)
	if needsVelocity && robot.Signals&hal.HasLinearVelocity == 0 {
		f.add("signals", OK, "linear_velocity will be estimated from the legs and the IMU")
	}
	driven := func(name string) bool { return slices.Contains(p.Spec().Joints, name) }
	if idle := slices.DeleteFunc(robot.JointNames(), driven); len(idle) > 0 {
		f.add("robot", Warning, "the policy does not know %s, which will hold the robot's stand pose",
			strings.Join(idle, ", "))
	}
}
