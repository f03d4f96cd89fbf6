package backend

import (
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/yamlfile"
)

// leastRestTolerance is about as near to its rest pose as a robot can be laid by hand.
const leastRestTolerance = 5 * math.Pi / 180

// readReduction takes the key from a bus or a motor. Only a protocol that lists the key lets a file have it.
func readReduction(n *yamlfile.Node) float32 {
	return float32(n.Get("reduction").FloatIn(1, maxGear, 0))
}

func (h *Hardware) losesTurns() bool {
	return slices.ContainsFunc(h.Motors, func(m Motor) bool { return h.Traits(m).LosesTurns })
}

// warnOfTurns says what the file lacks for the motors' whole turns to be found.
func (d *Direct) warnOfTurns(o *opening) {
	for i, b := range d.Buses {
		unknown, tooFine := false, false
		for _, m := range motorsOn(i, o.hardware.Motors) {
			unknown = unknown || m.Reduction == 0 && b.Protocol.facts().wantsReduction
			tooFine = tooFine || m.Reduction != 0 && m.RestTolerance() < leastRestTolerance
		}
		if unknown {
			o.warnf("bus %q has no `reduction`, so after a power cycle a joint may read a whole rotor turn wrong; "+
				"state the motors' gear reduction, or 1 if they have two encoders", b.Name)
		}
		if tooFine {
			o.warnf("bus %q has a `reduction` so high that the rest pose must be met within 5°; "+
				"start the robot in a fixture", b.Name)
		}
	}
	if o.RestDerived && o.hardware.losesTurns() {
		o.warnf("robot %s has motors that find their turns from the rest pose, and does not state it for every joint; "+
			"add `rest_pose`", o.source)
	}
}

// notePose tells the operator what no reading can check: that the motors' whole turns were picked rightly.
func (o *opening) notePose(robot hal.Robot) {
	var s hal.State
	if o.Announce == nil || !o.hardware.losesTurns() || robot.Read(&s) != nil {
		return
	}
	var text strings.Builder
	text.WriteString("The motors count whole turns from the rest pose. Trot assumes that the robot is now at (rad):")
	for i, j := range o.description.Joints {
		if i%3 == 0 { // a leg to a line
			text.WriteString("\n")
		}
		text.WriteString(safetext.Sprintf("  %s %+.2f", j.Name, s.Position[i]))
	}
	text.WriteString("\nIf it is not, do not stand it up: " +
		"quit, lay it in its rest pose, reset any bridge, and start again.")
	o.Announce(text.String())
}
