package calibrate

import (
	"fmt"
	"math"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/safetext"
)

// Pose names the pose that gives the zeros.
type Pose string

// The poses.
const (
	Rest  Pose = "rest"
	Stand Pose = "stand"
)

// poseAngles are a pose's, by joint.
func poseAngles(d *hal.Description, pose Pose) (angles []float64) {
	for _, j := range d.Joints {
		angle := j.Rest
		if pose == Stand {
			angle = j.Stand
		}
		angles = append(angles, float64(angle))
	}
	return angles
}

// describePose says where each thigh and shank points, once for legs that agree, and gives the angles of any other
// joint.
func describePose(d *hal.Description, angles []float64) string {
	var lines []string
	names := map[string][]string{} // of the legs that each line is true of
	told := map[int]bool{}         // by joint
	for _, l := range findLegs(d) {
		points := l.points(stance.Frames(d, angles))
		if len(points) < 3 {
			continue
		}
		hip, knee, foot := points[len(points)-3], points[len(points)-2], points[len(points)-1]
		text := fmt.Sprintf("the thigh (hip to knee) points %s;\n    the shank (knee to foot) points %s",
			l.heading(knee.Sub(hip)), l.heading(foot.Sub(knee)))
		names[text] = append(names[text], l.name)
		if len(names[text]) == 1 {
			lines = append(lines, text)
		}
		for _, b := range l.bodies {
			told[d.Bodies[b].Joint] = true
		}
	}

	for i, text := range lines {
		who := strings.Join(names[text], " and ")
		if len(names[text]) == len(d.Feet) {
			who = "every leg"
		}
		lines[i] = fmt.Sprintf("  %s: %s", who, text)
	}
	for i, j := range d.Joints {
		if !told[i] {
			lines = append(lines, safetext.Sprintf("  %s at %.0f°", j.Name, angles[i]/degree))
		}
	}
	return strings.Join(lines, "\n")
}

// heading puts the direction of a thigh or a shank into words.
func (l *leg) heading(v geom.Vec) string {
	const printsAs0, printsAs90 = 0.5, 89.5 // degrees
	ahead := either(v.X, "forward", "backward")
	dip := math.Atan2(-v.Z, math.Abs(v.X)) / degree
	out := math.Asin(v.Y*l.side/v.Norm()) / degree
	text := fmt.Sprintf("%s, %.0f° %s level", ahead, math.Abs(dip), either(dip, "below", "above"))
	switch {
	case math.Abs(out) >= printsAs90:
		return "straight " + either(out, "outward", "inward")
	case math.Abs(dip) < printsAs0:
		text = ahead + " and level"
	case math.Abs(dip) >= printsAs90:
		text = "straight " + either(dip, "down", "up")
	}
	if math.Abs(out) < printsAs0 {
		return text + ", parallel to the body's side"
	}
	return fmt.Sprintf("%s, and %.0f° %s", text, math.Abs(out), either(out, "outward", "inward"))
}
