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
	Preset      string    `placeholder:"P" help:"${import_preset}"`
	Robot       string    `placeholder:"R" help:"${import_robot}"`
	Joints      []string  `placeholder:"NAME" help:"The joints' names, in the order of the training simulator."`
	Rate        float64   `placeholder:"HZ" help:"The policy's rate."`
	Kp          []float32 `placeholder:"N" help:"Stiffness: one number, or one per joint."`
	Kd          []float32 `placeholder:"N" help:"Damping: one number, or one per joint."`
	PhasePeriod float64   `placeholder:"S" help:"The period of a phase term, in seconds."`
	Action      string    `placeholder:"OUTPUT" help:"${import_action}"`
	Float16     bool      `name:"float16" help:"${import_float16}"`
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
	stopSignals := cleanUpOnSignals()
	defer stopSignals()
	options := importer.Options{
		Sources: c.Sources, Dir: c.Output, Force: c.Force, Preset: c.Preset, Float16: c.Float16,
		RateHz: c.Rate, Kp: c.Kp, Kd: c.Kd, PhasePeriod: c.PhasePeriod, Action: c.Action,
		Guess: c.Guess, GuessTime: c.GuessTime, GuessProgress: guessProgress(con),
	}
	for _, name := range c.Joints {
		// As pasted from Python's print of a list.
		options.Joints = append(options.Joints, strings.Trim(name, " \t\r\n[]'\""))
	}
	if c.Robot != "" {
		if options.Robot, err = loadRobot(con, c.Robot); err != nil {
			return err
		}
	}
	result, err := importer.Import(options)
	if err != nil {
		return err
	}

	c.printResult(con, result)
	report := importReport{Result: result}
	if options.Robot != nil && keepsPace(result.Policy) {
		report.Trial = trial.Walk(options.Robot, result.Policy)
		printTrial(con, report.Trial)
	}
	return con.report(report)
}

func (c *importCmd) printResult(con *console, result *importer.Result) {
	con.printf("Imported %s into %s\n", result.Source, result.Dir)
	if result.Float16 != nil {
		con.printf("%s\n", result.Float16)
	}
	if c.Preset != "" {
		con.printf("A preset assumes stock training. Compare these values with yours, and edit %s where they differ.\n",
			config.PolicyFile)
	}
	con.printf("\n%s\n", result.Summary())
	if g := result.Guess; g != nil {
		con.printf("This is the best guess of %d trial walks. Confidence in its terms and joint order is %s: %s.\n",
			g.Walks, g.Confidence, g.Message)
		con.printf("Compare it with the training code before it drives a robot, "+
			"and delete each doubt in %s that you settle.\n", config.PolicyFile)
	}
	for _, w := range result.Warnings {
		con.warn(w)
	}
	con.printf("Next: trot check %[1]s --robot %[2]s, then trot run %[1]s --robot %[2]s --sim\n",
		result.Dir, cmp.Or(c.Robot, "ROBOT"))
}

func guessProgress(con *console) func(guess.Progress) {
	progress := con.progressNotes()
	return func(p guess.Progress) {
		best := "none walks yet"
		if p.Following > 0 {
			best = fmt.Sprintf("the best follows the commands to within %.0f%%", 100*(1-p.Following))
		}
		progress("guessing: %d trial walks; %s", p.Walks, best)
	}
}

// keepsPace reports whether this computer runs the policy at its rate. If not, a trial walk could take minutes.
func keepsPace(p *policy.Policy) bool {
	arming := preflight.FromFiles(nil, p)
	return arming.Check().Passed()
}
