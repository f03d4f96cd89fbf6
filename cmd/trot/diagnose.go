package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/offline/diagnose"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/safetext"
)

func init() { register[diagnoseCmd]("diagnose", "Say from a log why a robot walked badly or fell.") }

type diagnoseCmd struct {
	Log    string `arg:"" help:"A log that a run recorded."`
	Robot  string `placeholder:"R" help:"The robot.yaml that the run used, so that each fix starts from its values."`
	Output string `short:"o" placeholder:"FILE.yaml" help:"Write a robot.yaml that simulates what was measured."`
	Force  bool   `help:"Replace that file if it exists."`
}

func (c *diagnoseCmd) Run(con *console) error {
	stopSignals := cleanUpOnSignals()
	defer stopSignals()
	log, err := record.Open(c.Log)
	if err != nil {
		return err
	}
	defer log.Close()

	progress := con.progressNotes()
	options := diagnose.Options{Progress: func(share float64) { progress("reading: %.0f%%", 100*share) }}
	robot, err := c.findRobot(con, &log.Robot)
	if err != nil {
		return err
	}
	if c.Robot != "" {
		options.Hardware = &robot.Hardware
	}
	if err := c.checkOutput(robot); err != nil {
		return err
	}

	result, err := diagnose.Run(log, options)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Log, err)
	}
	printDiagnosis(con, result)
	if c.Output != "" {
		err := atomicfile.Write(c.Output, c.Force, func(w io.Writer) error {
			return diagnose.WriteTwin(w, filepath.Dir(c.Output), robot, &result.Measured)
		})
		if err != nil {
			return err
		}
		con.printf("\nWrote %s; give it as --robot to `trot run --sim`.\n", safetext.Line(c.Output))
	}
	return con.conclude(result, len(result.Causes) == 0)
}

// findRobot loads the robot that the run used. It is nil if nothing needs it.
func (c *diagnoseCmd) findRobot(con *console, logged *hal.Description) (*config.Robot, error) {
	if c.Robot == "" && c.Output == "" {
		return nil, nil
	}
	if c.Robot == "" {
		if preset := diagnose.PresetOf(logged); preset != nil {
			return preset, nil
		}
		return nil, errors.New("the log's robot is not a preset, so --output needs its robot.yaml or URDF; " +
			"give --robot")
	}
	robot, err := loadRobot(con, c.Robot)
	if err == nil && !slices.Equal(robot.JointNames(), logged.JointNames()) {
		err = safetext.Errorf("robot %s has the joints %q, and the log has %q; give the robot that the run used",
			robot.Source, robot.JointNames(), logged.JointNames())
	}
	return robot, err
}

// checkOutput guards the robot's own file even against --force, since the new one has no `hardware`.
func (c *diagnoseCmd) checkOutput(robot *config.Robot) error {
	if c.Output == "" {
		return nil
	}
	from, fromErr := os.Stat(robot.Source)
	to, toErr := os.Stat(c.Output)
	if fromErr == nil && toErr == nil && os.SameFile(from, to) {
		return fmt.Errorf("%s is the robot's own file, and the new one is for simulation only; choose another name",
			c.Output)
	}
	return checkOutput(c.Output, c.Force)
}

func printDiagnosis(con *console, r *diagnose.Result) {
	printCauses(con, r)
	printWhatWasJudged(con, r)
	printAdvice(con, r)
}

func printCauses(con *console, r *diagnose.Result) {
	for i, c := range r.Causes {
		con.printf("%d. %s, seen from %.1f to %.1f s\n   %s\n   Fix: %s\n", i+1, c.Kind, c.From, c.To, c.Message, c.Fix)
		for _, line := range c.RobotYAML {
			con.printf("     %s\n", line)
		}
		con.printf("\n")
	}
}

func printWhatWasJudged(con *console, r *diagnose.Result) {
	if r.Driven > 0 {
		if len(r.Causes) == 0 {
			con.printf("No cause found. ")
		}
		con.printf("The motion was judged over %.1f of the %.1f s for which the robot was driven.\n",
			r.Judged, r.Driven)
	}
	if r.Fault != "" {
		con.printf("The run reported %s.\n", safetext.Line(r.Fault))
	}
	for _, u := range r.NotJudged {
		var kinds []string
		for _, k := range u.Kinds {
			kinds = append(kinds, string(k))
		}
		switch len(kinds) {
		case 0:
			con.printf("Note: %s.\n", safetext.Line(u.Reason))
		case len(diagnose.Kinds()):
			con.printf("Nothing could be judged: %s.\n", safetext.Line(u.Reason))
		default:
			con.printf("Not judged (%s): %s.\n", strings.Join(kinds, ", "), safetext.Line(u.Reason))
		}
	}
}

// printAdvice says how to make the simulator, and the next training run, more like this robot.
func printAdvice(con *console, r *diagnose.Result) {
	if len(r.Causes) > 0 && len(r.Simulated) > 0 {
		con.printf("\nTo simulate this robot, add to its robot.yaml:\n  %s:\n", flaw.Section)
		for _, line := range r.Simulated {
			con.printf("    %s\n", line)
		}
	}
	if len(r.Randomise) > 0 {
		con.printf("\nIn the next training run, randomise at least:\n")
	}
	for _, span := range r.Randomise {
		values := fmt.Sprintf("%g to %g %s", span.Low, span.High, span.Unit)
		con.printf("  %-21s %s\n", span.Name, strings.TrimSpace(values))
	}
}
