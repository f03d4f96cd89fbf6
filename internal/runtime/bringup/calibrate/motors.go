package calibrate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/internal/safetext"
)

const (
	// minTurn is the least that counts as a move, of the 30° that the user is asked for.
	minTurn = 12 * degree
	// A second motor counts as moved at this share of the first one's turn. Limp joints nearby always give a little.
	secondMotorShare = 0.4
)

// errBack matches ErrStopped, so that it is not tried again.
var errBack = fmt.Errorf("%w to go back", ErrStopped)

// askForMove is askThenRead for a step from which the user can go back.
func (g *Guide) askForMove(format string, args ...any) (reading, error) {
	line, err := g.Ask(format, args...)
	if err != nil {
		return reading{}, err
	}
	if line == "b" {
		return reading{}, errBack
	}
	return g.read(mayMove)
}

// findMotors asks for the movements in turn, and lets the user go back by one.
func (g *Guide) findMotors(f *Findings, moves []movement, heading string) error {
	var before reading
	err := g.try(func() (err error) {
		before, err = g.askThenRead(mayMove, "\n%s\n"+
			"Put the body on a box, with the legs hanging free and bent about as when standing. Press Enter.", heading)
		return err
	})
	if err != nil {
		return err
	}

	repeating := false // after a failed try or a step back, the leg is somewhere else than before
	for n := 0; n < len(moves); {
		err := g.try(func() (err error) {
			if repeating {
				before, err = g.askForMove("  Put the leg back as when standing, and press Enter.")
				if err != nil {
					return err
				}
			}
			repeating = true
			return g.findMotor(f, moves, n, &before)
		})
		switch {
		case errors.Is(err, errBack):
			n = max(n-1, 0)
			repeating = true
		case err != nil:
			return err
		default:
			n++
			repeating = false
		}
	}
	return nil
}

// findMotor asks for movement n, and notes which motor turned, and which way. It then updates before.
func (g *Guide) findMotor(f *Findings, moves []movement, n int, before *reading) error {
	move := moves[n]
	joint := g.robot.Joints[move.joint]
	now, err := g.askForMove("%d/%d %s\n  %s, by about 30°. Hold it there and press Enter.",
		n+1, len(moves), safetext.Line(joint.Name), move.words)
	if err != nil {
		return err
	}

	turn := func(motor int) float64 { return math.Abs(now.angle[motor] - before.angle[motor]) }
	enough := min(minTurn, float64(joint.Max-joint.Min)/4) // a joint with little range cannot turn that far
	motor, err := g.turnedMotor(f, moves[:n], turn, enough)
	if err != nil {
		return err
	}
	if f.only != everyJoint && motor != move.joint {
		return safetext.Errorf("the motor at %s turned, which the file gives to %s; if you did move the right joint, "+
			"motors are swapped, so calibrate the whole robot", g.address(motor), g.robot.Joints[motor].Name)
	}

	sign := math.Copysign(1, move.sign*(now.angle[motor]-before.angle[motor]))
	// A hand may well pass the limit that it moves toward, but not end up behind the other.
	angle := f.angles[move.joint] + sign*(now.angle[motor]-f.posed.angle[motor])
	behind := min(move.sign*(float64(joint.Min)-angle), move.sign*(float64(joint.Max)-angle))
	if behind > float64(g.robot.Limits.ArmMargin) {
		return fmt.Errorf("that would put the joint at %.0f°, outside its limits; "+
			"either it went the other way, or the pose of step 1 was wrong and you must start again", angle/degree)
	}

	f.motor[move.joint] = motor
	f.sign[move.joint] = sign
	note := ""
	if motor != move.joint {
		note = "; the file has that as " + g.robot.Joints[motor].Name
	}
	g.user.Say(fmt.Sprintf("  The motor at %s turned by %.0f°%s.", g.address(motor), turn(motor)/degree, note))
	*before = now
	return nil
}

// turnedMotor picks the one motor that has turned enough, among those that the movements done so far have not found.
func (g *Guide) turnedMotor(f *Findings, done []movement, turn func(motor int) float64, enough float64) (int, error) {
	var candidates []int
	hint := ""
	for motor := range g.robot.Hardware.Motors {
		foundBy := slices.IndexFunc(done, func(m movement) bool { return f.motor[m.joint] == motor })
		if foundBy < 0 {
			candidates = append(candidates, motor)
		} else if turn(motor) > enough {
			hint = safetext.Sprintf(", but for the one that you moved as %s; if that was a mistake, go back with b",
				g.robot.Joints[done[foundBy].joint].Name)
		}
	}
	const microradians = 1e6 // finer differences leave the motors in their order
	slices.SortStableFunc(candidates, func(a, b int) int { return int(microradians * (turn(b) - turn(a))) })

	first := candidates[0]
	if turn(first) < enough {
		return 0, fmt.Errorf("no motor turned by %.0f° or more%s", enough/degree, hint)
	}
	if len(candidates) > 1 && turn(candidates[1]) > secondMotorShare*turn(first) {
		second := candidates[1]
		return 0, fmt.Errorf("several motors turned (%s by %.0f°, %s by %.0f°); move only this joint",
			g.address(first), turn(first)/degree, g.address(second), turn(second)/degree)
	}
	return first, nil
}

func (g *Guide) address(motor int) string {
	return g.robot.Hardware.Address(g.robot.Hardware.Motors[motor])
}
