package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/bringup/trial"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/runtime/importer/guess"
)

func init() {
	register[importCmd]("import", "Make a policy folder from a training run, or from ONNX or TorchScript files.")
}

type importCmd struct {
	Sources     []string  `arg:"" name:"source" help:"A training run's folder, or ONNX, TorchScript and config files."`
	Output      string    `short:"o" required:"" placeholder:"DIR" help:"The policy folder to make."`
	Preset      string    `placeholder:"P" help:"Stock values, for a model with no config: genesis, himloco, legged-gym, playground-go1, robot-lab, unitree-rl-lab or walk-these-ways."`
	Robot       string    `placeholder:"R" help:"A preset's name, a robot.yaml or a URDF. It names the joints that the source does not, and takes a trial walk."`
	Joints      []string  `placeholder:"NAME" help:"The joints' names, in the order of the training simulator."`
	Rate        float64   `placeholder:"HZ" help:"The policy's rate."`
	Kp          []float32 `placeholder:"N" help:"Stiffness: one number, or one per joint."`
	Kd          []float32 `placeholder:"N" help:"Damping: one number, or one per joint."`
	PhasePeriod float64   `placeholder:"S" help:"The period of a phase term, in seconds."`
	Action      string    `placeholder:"OUTPUT" help:"The output that is the action, or a slice of it such as 'out[0:12]'."`
	Float16     bool      `name:"float16" help:"Round the weights in DIR to 16 bits, which is faster, and report how far that moves a joint target."`
	Force       bool      `help:"Replace the policy in DIR."`

	Guess     bool          `help:"Where no file states the layout, search for it by trial walks on --robot."`
	GuessTime time.Duration `placeholder:"D" help:"The most that --guess may take. Default: 150s."`
}

// importReport is what --json prints.
type importReport struct {
	*importer.Result
	Trial *trial.Result `json:"trial_walk"`
}

func (c *importCmd) Run(con *console) (err error) {
	defer cleanUpOnSignals()()
	o := importer.Options{
		Sources: c.Sources, Dir: c.Output, Force: c.Force, Preset: c.Preset, Float16: c.Float16,
		RateHz: c.Rate, Kp: c.Kp, Kd: c.Kd, PhasePeriod: c.PhasePeriod, Action: c.Action,
		Guess: c.Guess, GuessTime: c.GuessTime, GuessProgress: guessProgress(con),
	}
	for _, name := range c.Joints {
		// As pasted from Python's print of a list.
		o.Joints = append(o.Joints, strings.Trim(name, " \t\r\n[]'\""))
	}
	if c.Robot != "" {
		if o.Robot, err = loadRobot(con, c.Robot); err != nil {
			return err
		}
	}
	result, err := importer.Import(o)
	if err != nil {
		return err
	}
	con.printf("Imported %s into %s\n", result.Source, result.Dir)
	if result.Float16 != nil {
		con.printf("%s\n", result.Float16)
	}
	if c.Preset != "" {
		con.printf("A preset assumes stock training. Compare these values with yours, and edit %s where they differ.\n", config.PolicyFile)
	}
	con.printf("\n%s\n", result.Summary())
	if g := result.Guess; g != nil {
		con.printf("This is the best guess of %d trial walks. Confidence in its terms and joint order is %s: %s.\n",
			g.Walks, g.Confidence, g.Message)
		con.printf("Compare it with the training code before it drives a robot, "+
			"and delete each doubt in %s that you settle.\n", config.PolicyFile)
	}
	for _, w := range result.Warnings {
		con.warnf("%s", w)
	}
	con.printf("Next: trot check %[1]s --robot %[2]s, then trot run %[1]s --robot %[2]s --sim\n",
		result.Dir, cmp.Or(c.Robot, "ROBOT"))
	report := importReport{Result: result}
	if o.Robot != nil && keepsPace(result.Policy) {
		report.Trial = trial.Walk(o.Robot, result.Policy)
		printTrial(con, report.Trial)
	}
	return con.report(report)
}

func guessProgress(con *console) func(guess.Progress) {
	ticks := time.Tick(progressTime)
	return func(p guess.Progress) {
		select {
		case <-ticks:
			best := "none walks yet"
			if p.Following > 0 {
				best = fmt.Sprintf("the best follows the commands to within %.0f%%", 100*(1-p.Following))
			}
			con.notef("guessing: %d trial walks; %s", p.Walks, best)
		default:
		}
	}
}

// keepsPace reports whether this computer runs the policy at its rate. If not, a trial walk could take minutes.
func keepsPace(p *policy.Policy) bool {
	arming := preflight.FromFiles(nil, p)
	return arming.Check().Passed()
}
