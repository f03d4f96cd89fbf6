package estimate

import (
	"math"

	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

// Clearance finds how far the belly is above the lowest foot, and how widely the feet stand.
type Clearance struct {
	legs  []leg
	belly []hal.Sphere
}

// NewClearance returns nil for a robot whose legs, or whose base's shape, are not described.
func NewClearance(d *hal.Description) *Clearance {
	if len(d.Feet) == 0 || len(d.Bodies[0].Hull) == 0 {
		return nil
	}
	c := &Clearance{belly: d.Bodies[0].Hull}
	for _, foot := range d.Feet {
		c.legs = append(c.legs, newLeg(d, foot))
	}
	return c
}

// Over reports whether some foot reaches further along down than the belly does, by more than least metres.
func (c *Clearance) Over(least float32, q *[hal.MaxJoints]float32, down vec.V) bool {
	belly := float32(-math.MaxFloat32)
	for _, s := range c.belly {
		belly = max(belly, vec.Of(s.Center).Dot(down)+float32(s.Radius))
	}
	for i := range c.legs {
		l := &c.legs[i]
		if l.place(q).Dot(down)+l.radius-belly > least {
			return true
		}
	}
	return false
}

// Margin is how far, in metres, the base's origin can move sideways before it passes the feet of one side.
func (c *Clearance) Margin(q *[hal.MaxJoints]float32, down vec.V) float32 {
	left := vec.V{X: 1}.Cross(down)
	var reach, feet [2]float32 // on the left, and on the right
	for i := range c.legs {
		l := &c.legs[i]
		side := 0
		out := l.place(q).Dot(left)
		if l.onRight() {
			side = 1
			out = -out
		}
		reach[side] += out
		feet[side]++
	}
	return min(reach[0]/max(feet[0], 1), reach[1]/max(feet[1], 1))
}
