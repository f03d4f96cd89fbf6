package bus

import (
	"cmp"
	"math"

	"github.com/trotrt/trot/hal"
)

// A motor with one encoder on its rotor counts whole turns only while it has power. The host makes up for that by
// assuming, once, that the robot lies in its rest pose. From then on it follows the motor.

// Turn is one turn of the motor's encoder, as a change in its reading.
func (m *Motor) Turn() float64 { return 2 * math.Pi / float64(cmp.Or(m.Reduction, 1)) }

// RestTolerance is how far from its rest angle a joint may be when its motor's turns are picked.
// At half a turn, the next one fits as well.
func (m *Motor) RestTolerance() float32 { return float32(m.Turn()/3) / m.Gear }

// turnCount is what the host knows of a motor's whole turns.
type turnCount struct {
	losesTurns bool
	turns      float32 // rad, to take from its readings
	located    bool    // turns is settled, and no longer a guess
	offRest    bool    // turns is a guess, and the joint is too far from rest to trust it
	doubted    bool    // turns was settled, and then the motor fell silent
}

// guessTurns takes the whole turns that put the joint nearest to its rest angle.
func (m *tracked) guessTurns(rest float32) {
	off := float64(m.reading.Position - m.toShaft(rest))
	whole := m.Turn() * math.Round(off/m.Turn())
	m.turns = float32(whole)
	m.offRest = float32(math.Abs(off-whole)) > m.RestTolerance()*m.Gear
}

// followTurns takes in one poll, and returns hal.MotorOK if the motor's turns are known well enough to drive it.
func (r *Robot) followTurns(m *tracked, silent bool) hal.MotorStatus {
	if silent {
		// It may have lost power, and the robot may be in any pose by now. Only a new Open says that it is at rest.
		// No joint can be wrong by a whole turn of its own, so a motor with such turns is never in doubt.
		ambiguous := m.Turn()/float64(m.Gear) < 2*math.Pi
		m.doubted = m.doubted || m.located && ambiguous && !r.config.Inspect
		m.located = false
		return hal.MotorSilent
	}
	if m.located {
		return hal.MotorOK
	}
	m.guessTurns(r.joints[m.Joint].Rest)
	switch {
	case r.config.Inspect:
		m.located, m.offRest = true, false
	case m.doubted:
		return hal.MotorLostTurn
	case m.offRest || !r.settled:
		return hal.MotorEncoder
	}
	return hal.MotorOK
}

// fixTurns keeps the guesses. The caller has found every motor sound, since
// one joint that is off its rest angle shows that the others may be a whole turn from rest.
func (r *Robot) fixTurns() {
	for _, l := range r.lines {
		for i := range l.motors {
			l.motors[i].located = true
		}
	}
}
