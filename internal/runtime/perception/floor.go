package perception

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/safetext"
)

// Floor is the loop.Operator that gives a run the scans of a flat floor, on which the lowest foot stands.
// While every foot is in the air, it takes the base to be lower than it is.
type Floor struct {
	robot  *hal.Description
	inputs []Input
	angles []float64
	frames []geom.Frame

	height float32 // of the base
	at     time.Duration
	known  bool
}

// NewFloor keeps the robot.
func NewFloor(inputs []Input, robot *hal.Description) (*Floor, error) {
	if !slices.ContainsFunc(inputs, Input.IsScan) {
		return nil, errors.New("a flat floor stands in for a `height_scan` term, and no policy of this run has one\n" +
			"  a scan that is an `external` term has no known offset; import the policy again (docs/perception.md)")
	}
	if len(robot.Feet) == 0 {
		return nil, safetext.Errorf("a flat floor is found by the legs, and robot %s has none described\n"+
			"  give robot.yaml a URDF with the legs and the feet", robot.Name)
	}
	return &Floor{
		robot: robot, inputs: inputs,
		angles: make([]float64, len(robot.Joints)), frames: make([]geom.Frame, len(robot.Bodies)),
	}, nil
}

// Poll fills in the scans. Without a usable state, the last height grows old.
func (f *Floor) Poll(in *control.Input) {
	if in.Link == control.LinkOK {
		if height := f.baseHeight(&in.State); !math.IsNaN(height) {
			f.height, f.at, f.known = float32(height), in.Time, true
		}
	}
	for i, input := range f.inputs {
		if !input.IsScan() || !f.known {
			continue
		}
		scan := &in.External[i]
		scan.Age = in.Time - f.at
		for k := range scan.Values {
			scan.Values[k] = f.height - input.Grid.Height
		}
	}
}

// baseHeight is how far the lowest foot reaches below the base. It is NaN for a state that is not finite.
func (f *Floor) baseHeight(st *hal.State) float64 {
	for i := range f.angles {
		f.angles[i] = float64(st.Position[i])
	}
	stance.Place(f.frames, f.robot, f.angles)
	q := geom.Q(st.Quaternion)
	length := math.Sqrt(q.W*q.W + q.X*q.X + q.Y*q.Y + q.Z*q.Z)
	up := geom.Quat{W: q.W / length, X: q.X / length, Y: q.Y / length, Z: q.Z / length}.Mat().Z

	height := math.Inf(-1)
	for _, foot := range f.robot.Feet {
		frame, reach := &f.frames[foot.Body], foot.Sphere.Radius
		if foot.Wheel { // a leaning wheel reaches less far down
			reach *= up.Across(frame.Rotation.Apply(geom.V(f.robot.Bodies[foot.Body].Axis))).Norm()
		}
		height = max(height, reach-up.Dot(frame.Point(geom.V(foot.Sphere.Center))))
	}
	return height
}
