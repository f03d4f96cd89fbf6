package config

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/hal/body/urdf"
	"github.com/trotrt/trot/internal/yamlfile"
)

// Defaults per N·m of stance.Moment, which is about 60 N·m for a 15 kg robot with legs of 0.43 m.
const (
	standKpPerMoment  = 1 // the knees then sag by about 0.1 rad
	armaturePerMoment = 8e-5
	frictionPerMoment = 3e-3
	standKdPerKp      = 0.05
	// A wheel is light, and would shake at a knee's kd. This gives a Go2W the 0.5 that its policies use.
	wheelKdPerKp = 0.006
)

// A gain or a limit must lie between these, which refuse zero and what can only be a typo.
const leastPositive, mostPositive = 1e-6, 1e6

// jointValues reads the keys that give a value per joint.
type jointValues struct {
	*Robot
	files robotFiles
}

// each visits the joints that the files give a value for under the keys, the preset's first.
// It returns the blank values that it met.
func (v jointValues) each(visit func(i int, value *yamlfile.Node), keys ...string) blankJoints {
	own, blanks := v.JointNames(), blankJoints{}
	for _, f := range v.files {
		names, n := own, f.Get(keys...)
		if order := f.Get("joints"); order.Present() {
			names = order.Texts()
		}
		var values []*yamlfile.Node
		oneRange := keys[len(keys)-1] == "position" && isRange(n)
		switch {
		case oneRange:
			values = slices.Repeat([]*yamlfile.Node{n}, len(names))
		case n.IsList() && !v.OrderKnown:
			n.Fail("a list needs `joints` to give its order, as a URDF's order means nothing; or use name patterns")
		default:
			values = n.Each(names)
		}
		for i, value := range values {
			joint := slices.Index(own, names[i])
			if value.Present() || n.IsList() {
				visit(joint, value.Required())
			} else if joint >= 0 {
				blanks[value] = append(blanks[value], &v.Joints[joint])
			}
		}
	}
	return blanks
}

// isRange tells [low, high] from a list with a range for each joint.
func isRange(n *yamlfile.Node) bool {
	return n.IsList() && len(n.Items()) > 0 && !n.Items()[0].IsList() && !isUnbounded(n.Items()[0])
}

// blankJoints gives the joints that each blank value would have set.
type blankJoints map[*yamlfile.Node][]*hal.Joint

// takenAs notes, for the warnings, the values that those joints have instead.
func (b blankJoints) takenAs(value func(*hal.Joint) any) {
	for n, joints := range b {
		var distinct []string
		for _, j := range joints {
			if text := fmt.Sprint(value(j)); !slices.Contains(distinct, text) {
				distinct = append(distinct, text)
			}
		}
		n.TakenAs(strings.Join(distinct, " or "))
	}
}

// positive reads a number that cannot be zero.
func (v jointValues) positive(field func(*hal.Joint) *float32, keys ...string) {
	v.number(field, leastPositive, mostPositive, keys...)
}

// number reads a value from least to most into a field of each joint that has one.
func (v jointValues) number(field func(*hal.Joint) *float32, least, most float64, keys ...string) {
	read := func(i int, n *yamlfile.Node) { *field(&v.Joints[i]) = float32(n.FloatIn(least, most, least)) }
	blanks := v.each(read, keys...)
	blanks.takenAs(func(j *hal.Joint) any { return *field(j) })
}

// pose reads angles over those given, and reports which it read.
func (v jointValues) pose(key string, angles []float64) (stated [hal.MaxJoints]bool) {
	var from [hal.MaxJoints]*yamlfile.Node
	v.each(func(i int, n *yamlfile.Node) {
		angles[i] = n.Float()
		from[i] = n
		stated[i] = true
	}, key)
	own := v.files[len(v.files)-1]
	for i, j := range v.Joints {
		angle := float32(angles[i])
		switch {
		case stated[i] && (angle < j.Min || angle > j.Max):
			if !own.Get(key).Present() { // the angle is the preset's
				own.Get("limits", "position").Fail(
					"this leaves out the %s of %s, %g rad; state one within the limits", key, j.Name, angle)
			}
			from[i].Fail("%g rad is outside the limits of %s, %g to %g rad", angle, j.Name, j.Min, j.Max)
		case !stated[i] && v.Bodies == nil && !j.Unbounded:
			v.files.get(key).Fail("%s has no angle, and there is no `urdf` to derive one from", j.Name)
		}
	}
	return stated
}

// readJointValues takes a nil model for a robot with no URDF.
func (r *Robot) readJointValues(files robotFiles, model *urdf.Model) error {
	v := jointValues{r, files}
	if err := v.readLimits(); err != nil {
		return err
	}
	stand, rest := make([]float64, len(r.Joints)), make([]float64, len(r.Joints))
	var moment float64
	if model != nil {
		v.fitWheels(model)
		r.Bodies = model.Solid(r.Feet)
		stand, moment = stance.Stand(&r.Description), stance.Moment(&r.Description)
	}
	v.pose("stand_pose", stand)
	r.restStated = v.pose("rest_pose", rest)
	for i := range r.Joints {
		j := &r.Joints[i]
		j.Rest, j.Stand = float32(rest[i]), float32(stand[i])
		j.StandKp = float32(standKpPerMoment * moment)
		j.Armature = float32(armaturePerMoment * moment)
		if j.Friction == 0 {
			j.Friction = float32(frictionPerMoment * moment)
		}
	}
	r.deriveRest(stand)
	v.number(func(j *hal.Joint) *float32 { return &j.Armature }, 0, 100, "armature")
	v.number(func(j *hal.Joint) *float32 { return &j.Friction }, 0, 1000, "friction")
	return v.readGains()
}

func (v jointValues) readRange(i int, n *yamlfile.Node) {
	j := &v.Joints[i]
	if isUnbounded(n) {
		unbind(j)
		return
	}
	lo, hi := n.Range()
	if max(-lo, hi) > 4*math.Pi {
		n.Fail("[%g, %g] is over two turns; angles are in radians, and a wheel is `%s`", lo, hi, unbounded)
	}
	j.Min, j.Max = float32(lo), float32(hi)
	j.Unbounded = false
}

func (v jointValues) readLimits() error {
	for _, f := range v.files {
		f.Get("limits").Keys("position", "torque", "velocity")
	}
	blanks := v.each(v.readRange, "limits", "position")
	blanks.takenAs(func(j *hal.Joint) any { return fmt.Sprintf("[%g, %g]", j.Min, j.Max) })
	v.positive(func(j *hal.Joint) *float32 { return &j.MaxTorque }, "limits", "torque")
	v.positive(func(j *hal.Joint) *float32 { return &j.MaxVelocity }, "limits", "velocity")
	if err := v.files.err(); err != nil {
		return err
	}
	for _, j := range v.Joints {
		var missing []string
		for i, ok := range []bool{j.Min < j.Max, j.MaxTorque > 0, j.MaxVelocity > 0} {
			if !ok {
				missing = append(missing, []string{"position", "torque", "velocity"}[i])
			}
		}
		if missing != nil {
			return fmt.Errorf("%s: joint %q has no usable limit of %s\n"+
				"  give it in the URDF's <limit lower upper effort velocity>, or under `limits` in a robot.yaml",
				v.Source, j.Name, strings.Join(missing, ", "))
		}
	}
	return nil
}

func (v jointValues) readGains() error {
	for _, f := range v.files {
		f.Get("stand_gains").Keys("kp", "kd")
	}
	readKp := func(i int, n *yamlfile.Node) {
		if j := &v.Joints[i]; !j.Unbounded || n.Float() != 0 { // only a wheel may state 0
			j.StandKp = float32(n.FloatIn(leastPositive, mostPositive, 1))
		}
	}
	blanks := v.each(readKp, "stand_gains", "kp")
	blanks.takenAs(func(j *hal.Joint) any { return j.StandKp })
	for i := range v.Joints {
		j := &v.Joints[i]
		j.StandKd = standKdPerKp * j.StandKp
		if j.Unbounded { // it is held by its speed alone
			j.StandKd = wheelKdPerKp * j.StandKp
			j.StandKp = 0
		}
	}
	v.positive(func(j *hal.Joint) *float32 { return &j.StandKd }, "stand_gains", "kd")
	for i := range v.Joints {
		v.Joints[i].DampKd = v.Joints[i].StandKd
	}
	v.positive(func(j *hal.Joint) *float32 { return &j.DampKd }, "damping_kd")
	if err := v.files.err(); err != nil {
		return err
	}
	for _, j := range v.Joints {
		if j.StandKp == 0 && !j.Unbounded || j.StandKd == 0 {
			return fmt.Errorf("%s: joint %q has no stand gain, and no mass and leg length to derive one from\n"+
				"  give `stand_gains` in a robot.yaml, or <inertial> elements in the URDF",
				v.Source, j.Name)
		}
	}
	return nil
}

// StandAt makes a pose, such as a policy's default one, the stand pose, and folds the rest pose
// under it where the robot's file stated none. So knees that can bend either way lie as they will stand.
// The angles are in the order of Joints. Call it before the description goes to a simulator or a controller.
func (r *Robot) StandAt(pose []float32) {
	stand := make([]float64, len(r.Joints))
	for i := range r.Joints {
		j := &r.Joints[i]
		j.Stand = min(max(pose[i], j.Min), j.Max)
		stand[i] = float64(j.Stand)
	}
	r.deriveRest(stand)
}

func (r *Robot) deriveRest(stand []float64) {
	if r.Bodies == nil {
		return
	}
	for i, angle := range stance.Rest(&r.Description, stand) {
		if !r.restStated[i] {
			r.Joints[i].Rest = float32(angle)
		}
	}
}
