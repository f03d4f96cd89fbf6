//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/safetext"
)

func init() {
	register[calibrateCmd]("calibrate", "Find zeros, directions, swapped joints and the IMU's mounting, by hand.")
}

type calibrateCmd struct {
	wiredRobot
	Pose  calibrate.Pose `enum:"rest,stand" default:"rest" help:"The pose for the zeros: rest, or stand in a jig."`
	Joint string         `placeholder:"NAME" help:"Redo only this joint's zero and direction."`

	jointIndex int // of Joint, in the robot
}

type calibrateResult struct {
	Robot   string             `json:"robot"`
	Changes []calibrate.Change `json:"changes"`
	Saved   bool               `json:"saved"`
	Backup  string             `json:"backup,omitempty"`
	Error   string             `json:"error,omitempty"`
}

func (c *calibrateCmd) Run(con *console) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	robot, err := c.load()
	if robot != nil {
		warnOfBlanks(con, robot.Blanks)
	}
	if err != nil {
		return err
	}
	result := calibrateResult{Robot: robot.Source, Changes: []calibrate.Change{}}
	if robot.Hardware.IsFactory() {
		con.printf("There is nothing to calibrate: " +
			"a factory robot reports its joints and its IMU as its URDF has them.\n")
		return con.report(result)
	}
	if c.Joint != "" {
		if c.jointIndex, err = findJoint(robot, c.Joint); err != nil {
			return err
		}
	}
	if err := calibrate.CheckFile(robot); err != nil {
		return err
	}

	period := robot.Hardware.IdlePeriod()
	device, err := hardware.Open(robot, hardware.Options{
		Port: c.Port, Baud: c.Baud, Period: period, Inspect: true, SetUpIMU: true, Warn: con.warn,
	})
	if err != nil {
		return err
	}
	defer device.Close()

	say := func(text string) {
		con.printf("%s\n", text)
		if con.json {
			con.note(text)
		}
	}
	guide := calibrate.NewGuide(robot, device, clock.Real{}, period, calibrate.NewTerminal(ctx, con.stdin, say))
	if err := c.measureAndSave(guide, say, &result); err != nil {
		result.Error = err.Error()
		con.notef("trot: %v\n%s is as it was.", err, robot.Source)
		return errors.Join(con.report(result), errFailed)
	}
	return con.report(result)
}

// measureAndSave leads the user through the measurements, shows what would change, and saves that if they agree.
func (c *calibrateCmd) measureAndSave(guide *calibrate.Guide, say func(string), result *calibrateResult) error {
	findings, err := c.measure(guide)
	if err != nil {
		return err
	}
	draft, err := findings.Draft()
	result.Changes = draft.Changes
	if err == nil && len(draft.Changes) == 0 {
		say("\nThe file agrees with the robot. There is nothing to change.")
		return nil
	}
	say(listChanges(draft.Changes))
	if err != nil {
		return fmt.Errorf("%w\n  enter the values above by hand", err)
	}

	save, err := askToSave(guide, result.Robot)
	if err != nil {
		return err
	}
	if !save {
		say("Nothing was saved.")
		return nil
	}
	if result.Backup, err = draft.Save(); err != nil {
		return fmt.Errorf("%w\n  enter the values above by hand", err)
	}
	result.Saved = true
	say(fmt.Sprintf("Saved. The old file is %s.\nLay the robot in its rest pose, and check it: trot doctor --robot %s",
		result.Backup, shellWord(result.Robot)))
	return nil
}

// askToSave asks until the answer is yes or no, since one Enter too many must not throw the work away.
func askToSave(guide *calibrate.Guide, file string) (bool, error) {
	for {
		answer, err := guide.Ask("Save this in %s? Type y or n, and press Enter.", file)
		switch {
		case err != nil:
			return false, err
		case answer == "y" || answer == "yes":
			return true, nil
		case answer == "n" || answer == "no":
			return false, nil
		}
	}
}

func (c *calibrateCmd) measure(guide *calibrate.Guide) (*calibrate.Findings, error) {
	if c.Joint != "" {
		return guide.MeasureJoint(c.Pose, c.jointIndex)
	}
	return guide.Measure(c.Pose)
}

func listChanges(changes []calibrate.Change) string {
	var text strings.Builder
	text.WriteString("\nWhat differs from the file:")
	for i, c := range changes {
		if i == 0 || c.Of != changes[i-1].Of {
			fmt.Fprintf(&text, "\n  %-16s", safetext.Line(c.Of))
		} else {
			text.WriteString(",")
		}
		fmt.Fprintf(&text, " %s %s → %s", c.Key, c.Old, c.New)
	}
	return text.String()
}
