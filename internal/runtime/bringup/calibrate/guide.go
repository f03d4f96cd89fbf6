// Package calibrate finds a robot's zeros, directions, swapped motors and the
// IMU's mounting from what a person does to it by hand, and saves them in its robot.yaml.
package calibrate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/safetext"
)

const (
	// The user is asked for about 30°.
	minTurn, minTilt, maxTilt = 12 * degree, 15 * degree, 75 * degree
	// A second motor counts as moved at this share of the first's turn.
	rivalShare = 0.4
	maxTries   = 5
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
	return &Guide{watch{robot: robot, device: device, clk: clk, period: period}, user}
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
	err = g.try(func() (err error) {
		how := map[Pose]string{Rest: "Lay the robot on the floor, with its body level and its legs folded", Stand: "Support the body level, with its legs as when standing"}[pose]
		f.posed, err = g.after(true, "\nStep 1 of 3: the zeros. They will be as exact as this pose.\n%s:\n%s\nPress Enter.", how, describePose(&g.robot.Description, f.angles))
		return err
	})
	if err == nil {
		g.user.Say("\nStep 2 of 3: the IMU.")
		err = g.try(func() error { return g.tilt(f) })
	}
	if err == nil {
		const heading = "Step 3 of 3: the joints. To go back by one, type b before Enter."
		err = g.findMotors(f, movements(&g.robot.Description), heading)
	}
	return f, err
}

// begin makes the motors limp, once the user is ready for that.
func (g *Guide) begin(pose Pose) (*Findings, error) {
	if _, err := g.read(false); err != nil {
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

// after asks for something, and then reads the robot.
func (g *Guide) after(still bool, format string, args ...any) (reading, error) {
	if _, err := g.Ask(format, args...); err != nil {
		return reading{}, err
	}
	return g.read(still)
}

// tilt finds forward from one tilt. The second catches a user who mixed the robot's ends or sides up, and an IMU with mirrored axes.
func (g *Guide) tilt(f *Findings) error {
	var toward [2]geom.Vec
	for i, side := range []string{"Raise the front of the body", "Level the body, and raise its left side"} {
		r, err := g.after(true, "%s by about 30°. Hold it there and press Enter.", side)
		if err != nil {
			return err
		}
		if angle := math.Acos(min(r.up.Dot(f.posed.up), 1)); angle < minTilt || angle > maxTilt {
			return fmt.Errorf("the IMU tilted by %.0f°, expected %.0f° to %.0f°; it must be fixed to the body", angle/degree, minTilt/degree, maxTilt/degree)
		}
		toward[i] = unit(r.up.Across(f.posed.up))
	}
	second := toward[1].Cross(f.posed.up) // forward, as the second tilt has it
	if agreement := toward[0].Dot(second); agreement < -0.7 {
		return errors.New("by the first tilt, that was the right side; the robot's left is on your left when you stand behind it")
	} else if agreement < 0.85 {
		return errors.New("the two tilts were not at right angles; raise only the front, and then only the side")
	}
	f.forward = unit(toward[0].Add(second))
	return nil
}

// errBack matches ErrStopped, so that it is not tried again.
var errBack = fmt.Errorf("%w to go back", ErrStopped)

func (g *Guide) afterMove(format string, args ...any) (reading, error) {
	line, err := g.Ask(format, args...)
	if err == nil && line == "b" {
		err = errBack
	}
	if err != nil {
		return reading{}, err
	}
	return g.read(false)
}

func (g *Guide) findMotors(f *Findings, moves []movement, heading string) error {
	var before reading
	err := g.try(func() (err error) {
		before, err = g.after(false, "\n%s\n"+
			"Put the body on a box, with the legs hanging free and bent about as when standing. Press Enter.", heading)
		return err
	})
	for n, again := 0, false; n < len(moves) && err == nil; {
		err = g.try(func() (err error) {
			if again {
				if before, err = g.afterMove("  Put the leg back as when standing, and press Enter."); err != nil {
					return err
				}
			}
			again = true
			return g.findMotor(f, moves, n, &before)
		})
		n, again = n+1, false
		if errors.Is(err, errBack) {
			n, again, err = max(n-2, 0), true, nil
		}
	}
	return err
}

// findMotor sees which of the motors that are left has turned since before, and moves that on.
func (g *Guide) findMotor(f *Findings, moves []movement, n int, before *reading) error {
	m, h := moves[n], &g.robot.Hardware
	joint := g.robot.Joints[m.joint]
	now, err := g.afterMove("%d/%d %s\n  %s, by about 30°. Hold it there and press Enter.",
		n+1, len(moves), safetext.Line(joint.Name), m.words)
	if err != nil {
		return err
	}
	turn := func(motor int) float64 { return math.Abs(now.angle[motor] - before.angle[motor]) }
	enough, hint := min(minTurn, float64(joint.Max-joint.Min)/4), ""
	var left []int
	for motor := range h.Motors {
		if at := slices.IndexFunc(moves[:n], func(m movement) bool { return f.motor[m.joint] == motor }); at < 0 {
			left = append(left, motor)
		} else if turn(motor) > enough {
			hint = safetext.Sprintf(", but for the one that you moved as %s; if that was a mistake, go back with b",
				g.robot.Joints[moves[at].joint].Name)
		}
	}
	slices.SortStableFunc(left, func(a, b int) int { return int(1e6 * (turn(b) - turn(a))) })
	most := left[0]
	if turn(most) < enough {
		return fmt.Errorf("no motor turned by %.0f° or more%s", enough/degree, hint)
	}
	if len(left) > 1 && turn(left[1]) > rivalShare*turn(most) {
		return fmt.Errorf("several motors turned (%s by %.0f°, %s by %.0f°); move only this joint",
			h.Address(h.Motors[most]), turn(most)/degree, h.Address(h.Motors[left[1]]), turn(left[1])/degree)
	}
	if f.only != everyJoint && most != m.joint {
		return safetext.Errorf("the motor at %s turned, which the file gives to %s; if you did move the right joint, "+
			"motors are swapped, so calibrate the whole robot", h.Address(h.Motors[most]), g.robot.Joints[most].Name)
	}
	sign := math.Copysign(1, m.sign*(now.angle[most]-before.angle[most]))
	// A hand may well pass the limit that it moves toward, but not end up behind the other.
	angle := f.angles[m.joint] + sign*(now.angle[most]-f.posed.angle[most])
	if behind := min(m.sign*(float64(joint.Min)-angle), m.sign*(float64(joint.Max)-angle)); behind > float64(g.robot.Limits.ArmMargin) {
		return fmt.Errorf("that would put the joint at %.0f°, outside its limits; either it went the other way, or the pose of step 1 was wrong and you must start again", angle/degree)
	}
	f.motor[m.joint], f.sign[m.joint] = most, sign
	note := ""
	if most != m.joint {
		note = "; the file has that as " + g.robot.Joints[most].Name
	}
	g.user.Say(fmt.Sprintf("  The motor at %s turned by %.0f°%s.", h.Address(h.Motors[most]), turn(most)/degree, note))
	*before = now
	return nil
}
