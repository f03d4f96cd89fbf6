// Package stance works out how a robot stands and lies from its geometry, limits
// and mass alone, whatever its joints are called and whichever way their axes point.
package stance

import (
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// Hip heights, as shares of a straight leg. A standing leg keeps room to stretch, and a resting one does not
	// fold flat.
	standHeight = 0.7
	lowestRest  = 0.2
	// leastBend, in rad, is the least by which a knee must be drawn bent to show which way it bends.
	leastBend = 0.1
	// margin keeps derived angles off the end stops, in rad.
	margin = 0.05
)

// Stand derives a level pose with each foot under its hip. A knee that may bend
// either way bends as it does at angle zero, or backward if it is straight there.
func Stand(d *hal.Description) []float64 {
	angles := make([]float64, len(d.Joints))
	for i := range angles {
		angles[i] = clamp(&d.Joints[i], 0)
	}
	for _, foot := range d.Feet {
		if hip, _, ok := findKnee(d, foot); ok {
			upright(d, angles, hip)
		}
	}
	legs := findLegs(d, angles)
	floor := math.Inf(-1) // the shortest leg decides
	for _, l := range legs {
		floor = max(floor, l.hipHeight-standHeight*l.length()-l.sole)
	}
	// Where limits forbid that height, take the nearest that all legs reach.
	for _, scale := range []float64{1, 1.1, 0.9, 1.2, 0.8, 1.3, 0.7, 0.6} {
		pose, all := slices.Clone(angles), true
		for _, l := range legs {
			all = all && l.stand(d, pose, complex(0, scale*(floor+l.sole-l.hipHeight)))
		}
		if all {
			return pose
		}
	}
	return angles
}

// upright turns the joint above a hip, if its zero leaves the leg's plane leaning, until the plane is vertical.
func upright(d *hal.Description, angles []float64, hip int) {
	above := d.Bodies[hip].Parent
	if above == 0 {
		return
	}
	frames, j := Frames(d, angles), d.Bodies[above].Joint
	roll, pitch := axis(d, frames, above), axis(d, frames, hip)
	lean, rate := pitch.Z, roll.Cross(pitch).Z
	if math.Abs(lean) < 1e-3 { // it is vertical, but for the rounding of the file's angles
		return
	}
	angles[j] = clamp(&d.Joints[j], angles[j]-math.Atan(lean/rate))
}

// stand puts the foot at a point, with the knee bent the preferred way if the limits allow that.
func (l *leg) stand(d *hal.Description, pose []float64, at complex128) bool {
	side := 1.0
	if bent := l.bend(0); bent < -leastBend && bent > leastBend-math.Pi {
		side = -1
	}
	return l.place(d, pose, at, side) || l.place(d, pose, at, -side)
}

// place moves the foot to a point, by the smallest turns that the limits allow, and reports whether it can.
func (l *leg) place(d *hal.Description, pose []float64, at complex128, side float64) bool {
	hip, knee, ok := l.solve(at, side)
	hip, hipOK := nearestTurn(&d.Joints[l.hip], hip, pose[l.hip])
	knee, kneeOK := nearestTurn(&d.Joints[l.knee], knee, pose[l.knee])
	if !ok || !hipOK || !kneeOK {
		return false
	}
	pose[l.hip], pose[l.knee] = hip, knee
	return true
}

// nearestTurn adds whole turns to an angle, to bring it within the joint's limits and as close as it can to near.
func nearestTurn(j *hal.Joint, angle, near float64) (float64, bool) {
	angle = near + math.Remainder(angle-near, 2*math.Pi)
	for _, a := range []float64{angle, angle - 2*math.Pi, angle + 2*math.Pi} {
		if a >= float64(j.Min)+margin && a <= float64(j.Max)-margin {
			return a, true
		}
	}
	return 0, false
}

// Rest derives the folded pose under a standing one: each foot rises straight up, with
// its knee bent the same way, until the belly is on the floor or a joint near its limit.
func Rest(d *hal.Description, stand []float64) []float64 {
	pose := slices.Clone(stand)
	belly := 0.0
	for _, s := range d.Bodies[0].Hull {
		belly = min(belly, s.Center[2]-s.Radius)
	}
	for _, l := range findLegs(d, stand) {
		from, side := l.foot(stand[l.hip], stand[l.knee]), l.bend(stand[l.knee])
		rise := min(belly+l.sole-l.hipHeight, -lowestRest*l.length()) - imag(from)
		const steps = 100
		for i := 1; i <= steps && rise > 0; i++ {
			hip, knee := pose[l.hip], pose[l.knee]
			l.place(d, pose, from+complex(0, rise*float64(i)/steps), side)
			jump := math.Abs(pose[l.hip]-hip) + math.Abs(pose[l.knee]-knee)
			if jump > math.Pi { // it went past one stop, and round to the other
				pose[l.hip], pose[l.knee] = hip, knee
			}
		}
	}
	return pose
}

// OnItsSide reports whether a quadruped's base has z along or across its trunk, as a y-up export does:
// the hips are then in a vertical plane, and the legs stick out of it.
func OnItsSide(d *hal.Description) bool {
	if len(d.Feet) != 4 {
		return false
	}
	frames := Frames(d, make([]float64, len(d.Joints)))
	var hips [4]geom.Vec
	var legs geom.Vec
	for i, f := range d.Feet {
		hip := f.Body
		for d.Bodies[hip].Parent > 0 {
			hip = d.Bodies[hip].Parent
		}
		hips[i] = frames[hip].Position
		legs = legs.Add(frames[f.Body].Point(geom.V(f.Sphere.Center)).Sub(hips[i]))
	}
	normal := hips[1].Sub(hips[0]).Cross(hips[2].Sub(hips[0]))
	hipsUpright := math.Abs(normal.Z) < 0.1*normal.Norm() // to within 6°
	legsStickOut := math.Abs(legs.Dot(normal)) > math.Abs(legs.Z)*normal.Norm()
	return hipsUpright && legsStickOut
}

// Moment is the robot's weight times the length of a leg, in N·m: the scale of its joint torques.
func Moment(d *hal.Description) float64 {
	var mass, length float64
	for _, b := range d.Bodies {
		mass += b.Mass
	}
	for _, l := range findLegs(d, make([]float64, len(d.Joints))) {
		length = max(length, l.length())
	}
	if length == 0 { // no knees
		for _, f := range d.Feet {
			length = max(length, geom.V(f.Sphere.Center).Norm()+f.Sphere.Radius)
		}
	}
	return mass * 9.81 * length
}

func clamp(j *hal.Joint, angle float64) float64 {
	return min(max(angle, float64(j.Min)), float64(j.Max))
}
