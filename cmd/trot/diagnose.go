package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/runtime/offline/diagnose"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/safetext"
)

func init() { register[diagnoseCmd]("diagnose", "Say from a log why a robot walked badly or fell.") }

type diagnoseCmd struct {
	Log   string `arg:"" help:"A log that a run recorded."`
	Robot string `placeholder:"R" help:"The robot.yaml that the run used, so that each fix starts from its values."`
}

func (c *diagnoseCmd) Run(con *console) error {
	log, err := record.Open(c.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	ticks := time.Tick(progressTime)
	options := diagnose.Options{Progress: func(share float64) {
		select {
		case <-ticks:
			con.notef("reading: %.0f%%", 100*share)
		default:
		}
	}}
	if c.Robot != "" {
		robot, err := loadRobot(con, c.Robot)
		if err != nil {
			return err
		}
		if names := log.Robot.JointNames(); !slices.Equal(robot.JointNames(), names) {
			return safetext.Errorf("robot %s has the joints %q, and the log has %q; give the robot that the run used",
				robot.Source, robot.JointNames(), names)
		}
		options.Hardware = &robot.Hardware
	}
	result, err := diagnose.Run(log, options)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Log, err)
	}
	printDiagnosis(con, result)
	if err := con.report(result); err != nil || len(result.Causes) == 0 {
		return err
	}
	return errFailed
}

func printDiagnosis(con *console, r *diagnose.Result) {
	for i, c := range r.Causes {
		con.printf("%d. %s, seen from %.1f to %.1f s\n   %s\n   Fix: %s\n", i+1, c.Kind, c.From, c.To, c.Message, c.Fix)
		for _, line := range c.RobotYAML {
			con.printf("     %s\n", line)
		}
		con.printf("\n")
	}
	if len(r.Causes) == 0 {
		con.printf("No cause found. ")
	}
	con.printf("The motion was judged over %.1f of the %.1f s for which the robot was driven.\n", r.Judged, r.Driven)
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
	if len(r.Randomise) > 0 {
		con.printf("\nIn the next training run, randomise at least:\n")
	}
	for _, span := range r.Randomise {
		con.printf("  %-21s %s\n", span.Name, strings.TrimSpace(fmt.Sprintf("%g to %g %s", span.Low, span.High, span.Unit)))
	}
}
