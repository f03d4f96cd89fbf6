package calibrate

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/config"
)

const (
	// The user is asked to tilt the body by about 30°, and people judge angles poorly. Under minTilt the direction of
	// the tilt is uncertain, and near a right angle it cannot be told from the way up.
	minTilt, maxTilt = 15 * degree, 75 * degree
	// The two tilts each give a forward direction, and these are cosines of the angle between the two. They agree
	// within about 30°, and are opposed beyond about 135°.
	tiltsAgree, tiltsOpposed = 0.85, -0.7
	// maxTries ends a step that will not work, such as one with a dead sensor.
	maxTries = 5

	everyJoint = -1
)

// ErrStopped means that the user left.
var ErrStopped = errors.New("calibration was stopped")

// User is the person at the robot.
type User interface {
	Say(text string)
	// Answer gives the next line if one has been typed, and never waits. It fails with ErrStopped.
	Answer() (line string, typed bool, err error)
}

// Guide leads one calibration.
type Guide struct {
	watch
	user User
}

// NewGuide talks to the user about a device that was opened from the robot's file, with this period.
func NewGuide(robot *config.Robot, device hal.Robot, clk clock.Clock, period time.Duration, user User) *Guide {
	return &Guide{watch: watch{robot: robot, device: device, clk: clk, period: period}, user: user}
}

// Findings is what a calibration measured.
type Findings struct {
	robot  *config.Robot
	angles []float64 // of the pose
	posed  reading
	// By joint: the joint that the file gives its motor to, and the sign between the two.
	motor   [hal.MaxJoints]int
	sign    [hal.MaxJoints]float64
	forward geom.Vec // in the IMU's axes
	// only is the one joint that was measured, or everyJoint, which includes the IMU.
	only int
}

// Ask says something, and keeps following the robot until a line is typed.
func (g *Guide) Ask(format string, args ...any) (string, error) {
	g.user.Say(fmt.Sprintf(format, args...))
	for {
		if line, typed, err := g.user.Answer(); typed || err != nil {
			return strings.ToLower(strings.TrimSpace(line)), err
		}
		_ = g.tick() // read says what is wrong, when it matters
	}
}

// Measure goes through all the steps. No motor is ever driven.
func (g *Guide) Measure(pose Pose) (*Findings, error) {
	f, err := g.begin(pose)
	if err != nil {
		return nil, err
	}

	how := "Lay the robot on the floor, with its body level and its legs folded"
	if pose == Stand {
		how = "Support the body level, with its legs as when standing"
	}
	const step1 = "\nStep 1 of 3: the zeros. They will be as exact as this pose.\n%s:\n%s\nPress Enter."
	err = g.try(func() (err error) {
		f.posed, err = g.askThenRead(heldStill, step1, how, describePose(&g.robot.Description, f.angles))
		return err
	})
	if err != nil {
		return f, err
	}

	g.user.Say("\nStep 2 of 3: the IMU.")
	if err := g.try(func() error { return g.tilt(f) }); err != nil {
		return f, err
	}

	const step3 = "Step 3 of 3: the joints. To go back by one, type b before Enter."
	return f, g.findMotors(f, movements(&g.robot.Description), step3)
}

// begin makes the motors limp, once the user is ready for that.
func (g *Guide) begin(pose Pose) (*Findings, error) {
	if _, err := g.read(mayMove); err != nil {
		return nil, err
	}
	_, err := g.Ask("Left, right, forward and backward are the robot's own. " +
		"Ctrl-C leaves at any time, and changes nothing.\n" +
		"The motors will now go limp. Lay the robot down or support it, and press Enter.")
	g.limp = err == nil
	return &Findings{robot: g.robot, angles: poseAngles(&g.robot.Description, pose), only: everyJoint}, err
}

// try repeats a step that went wrong.
func (g *Guide) try(step func() error) error {
	for tries := 1; ; tries++ {
		err := step()
		if err == nil || errors.Is(err, ErrStopped) {
			return err
		}
		if tries == maxTries {
			return fmt.Errorf("gave up after %d tries: %w", tries, err)
		}
		g.user.Say("  That did not work: " + err.Error() + ".")
	}
}

// askThenRead asks for something, and reads the robot once the user has done it.
func (g *Guide) askThenRead(still bool, format string, args ...any) (reading, error) {
	if _, err := g.Ask(format, args...); err != nil {
		return reading{}, err
	}
	return g.read(still)
}

// tilt finds forward from one tilt. The second catches a user who mixed the robot's ends or sides up, and an IMU with
// mirrored axes.
func (g *Guide) tilt(f *Findings) error {
	var toward [2]geom.Vec
	for i, side := range []string{"Raise the front of the body", "Level the body, and raise its left side"} {
		r, err := g.askThenRead(heldStill, "%s by about 30°. Hold it there and press Enter.", side)
		if err != nil {
			return err
		}
		if angle := math.Acos(min(r.up.Dot(f.posed.up), 1)); angle < minTilt || angle > maxTilt {
			return fmt.Errorf("the IMU tilted by %.0f°, expected %.0f° to %.0f°; it must be fixed to the body",
				angle/degree, minTilt/degree, maxTilt/degree)
		}
		toward[i] = unit(r.up.Across(f.posed.up))
	}

	second := toward[1].Cross(f.posed.up) // forward, as the second tilt has it
	agreement := toward[0].Dot(second)
	switch {
	case agreement < tiltsOpposed:
		return errors.New("by the first tilt, that was the right side; " +
			"the robot's left is on your left when you stand behind it")
	case agreement < tiltsAgree:
		return errors.New("the two tilts were not at right angles; raise only the front, and then only the side")
	}
	f.forward = unit(toward[0].Add(second))
	return nil
}
