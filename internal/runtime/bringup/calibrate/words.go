package calibrate

import (
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/safetext"
)

const degree = math.Pi / 180

// leg is the bodies from the base to a foot.
type leg struct {
	name   string
	side   float64 // +1 on the left
	bodies []int
	foot   geom.Vec
}

// findLegs leaves out a joint that several legs hang from, such as a spine.
func findLegs(d *hal.Description) (legs []leg) {
	carried := make([]int, len(d.Bodies)) // how many feet hang from each body
	for _, f := range d.Feet {
		for b := f.Body; b > 0; b = d.Bodies[b].Parent {
			carried[b]++
		}
	}

	var roots []geom.Vec
	var middle geom.Vec
	for _, f := range d.Feet {
		if wheel := &d.Bodies[f.Body]; d.Joints[wheel.Joint].Unbounded && wheel.Parent > 0 { // the leg ends at the axle
			f.Body = wheel.Parent
			f.Sphere.Center = wheel.Origin.Position
		}
		l := leg{bodies: []int{f.Body}, foot: geom.V(f.Sphere.Center)}
		for b := d.Bodies[f.Body].Parent; carried[b] == 1; b = d.Bodies[b].Parent {
			l.bodies = slices.Insert(l.bodies, 0, b)
		}
		root := stance.Frames(d, poseAngles(d, Stand))[l.bodies[0]].Position
		legs = append(legs, l)
		roots = append(roots, root)
		middle = middle.Add(root.Scale(1 / float64(len(d.Feet))))
	}

	for i, root := range roots {
		at := root.Sub(middle)
		legs[i].name = either(at.X, "front", "rear") + " " + either(at.Y, "left", "right")
		legs[i].side = math.Copysign(1, at.Y)
	}
	return legs
}

func either(sign float64, positive, negative string) string {
	if sign < 0 {
		return negative
	}
	return positive
}

// points are the leg's joints and then its foot.
func (l *leg) points(frames []geom.Frame) (points []geom.Vec) {
	for _, b := range l.bodies {
		points = append(points, frames[b].Position)
	}
	return append(points, frames[l.bodies[len(l.bodies)-1]].Point(l.foot))
}

// way names the main direction of v. It is seldom up or down, which change places as a hanging leg swings through.
func (l *leg) way(v geom.Vec) string {
	x, y, z := math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)/4
	switch {
	case x >= y && x >= z:
		return either(v.X, "forward", "backward")
	case y >= z:
		return either(v.Y*l.side, "outward", "inward")
	}
	return either(v.Z, "up", "down")
}

// movement is what the user does to turn one joint toward a sign.
type movement struct {
	joint int
	sign  float64
	words string
}

// movements go from each foot inward: a joint that has been found may flop while the next is moved.
// The words hold near the stand pose, and each goes the way that has more room from the rest pose.
func movements(d *hal.Description) (all []movement) {
	for _, l := range findLegs(d) {
		frames := stance.Frames(d, poseAngles(d, Stand))
		for i, b := range slices.Backward(l.bodies) {
			body := &d.Bodies[b]
			axis := frames[b].Rotation.Apply(geom.V(body.Axis))
			j := d.Joints[body.Joint]
			points := l.points(frames)
			room := float64(j.Max + j.Min - 2*j.Rest)
			if math.Abs(room) < float64(j.Max-j.Min)/4 { // either will do, so keep clear of the body
				v := axis.Cross(points[len(points)-1].Sub(points[i]))
				room = v.X + v.Y*l.side
			}
			m := movement{joint: body.Joint, sign: math.Copysign(1, room)}
			m.words, _ = l.describe(points, i, axis.Scale(m.sign))
			if m.words != "" {
				all = append(all, m)
			}
		}
	}
	for i, j := range d.Joints {
		if !slices.ContainsFunc(all, func(m movement) bool { return m.joint == i }) {
			all = append(all, movement{joint: i, sign: 1, words: describeTurn(d, i, j.Name)})
		}
	}
	return all
}

// Effect says what a joint's rising angle does near the stand pose, or is "" for one that moves no foot.
func Effect(d *hal.Description, joint int) (effect string) {
	for _, l := range findLegs(d) {
		frames := stance.Frames(d, poseAngles(d, Stand))
		for i, b := range l.bodies {
			if d.Bodies[b].Joint == joint {
				_, effect = l.describe(l.points(frames), i, frames[b].Rotation.Apply(geom.V(d.Bodies[b].Axis)))
			}
		}
	}
	return effect
}

func movementOf(d *hal.Description, joint int) movement {
	all := movements(d)
	return all[slices.IndexFunc(all, func(m movement) bool { return m.joint == joint })]
}

// describe puts a turn about an axis as an order and as an effect. Both are "" for a joint that moves no foot.
func (l *leg) describe(points []geom.Vec, i int, axis geom.Vec) (order, effect string) {
	knee, foot := len(points)-2, len(points)-1
	reach := points[foot].Sub(points[0]).Norm()
	moves := func(point int) geom.Vec { return axis.Cross(points[point].Sub(points[i])).Scale(1 / reach) }
	both := func(order, effect, how string) (string, string) {
		return fmt.Sprintf(order, l.name, how), fmt.Sprintf(effect, l.name, how)
	}
	const movesFoot = "moves the %s foot %s"
	const visible = 0.1 // of the leg's reach for each rad; a point that moves less is no use in a prompt
	switch {
	case i == knee && i > 0:
		span := points[foot].Sub(points[i-1])
		if opens := moves(foot).Dot(span) / span.Norm(); math.Abs(opens) > visible {
			how := either(opens, "straighten", "bend")
			return both("Hold the %s thigh still, and %s the knee", "%[2]ss the %[1]s knee", how)
		}
		return both("Hold the %s thigh still, and turn the knee so that the foot moves %s",
			movesFoot, l.way(moves(foot)))
	case i == knee-1 && moves(knee).Norm() > visible:
		return both("Swing the %s thigh so that the knee moves %s", "moves the %s knee %s", l.way(moves(knee)))
	case moves(foot).Norm() > visible:
		return both("Swing the whole %s leg so that the foot moves %s", movesFoot, l.way(moves(foot)))
	}
	return "", ""
}

// viewpoints are where a turn looks anticlockwise from, by the way that its axis points on a left leg.
var viewpoints = map[string]string{
	"forward": "the front", "backward": "behind",
	"outward": "the robot's left", "inward": "the robot's right",
	"up": "above", "down": "below",
}

// describeTurn is for a joint that is no part of a leg's swing.
func describeTurn(d *hal.Description, joint int, name string) string {
	for i, b := range d.Bodies {
		if b.Joint == joint {
			axis := stance.Frames(d, poseAngles(d, Stand))[i].Rotation.Apply(geom.V(b.Axis))
			from := viewpoints[(&leg{side: 1}).way(axis)]
			return safetext.Sprintf("Turn what hangs from %s anticlockwise, as seen from %s", name, from)
		}
	}
	return safetext.Sprintf("Turn %s the way that its angle rises (robot.yaml has no `urdf` to say which that is)",
		name)
}
