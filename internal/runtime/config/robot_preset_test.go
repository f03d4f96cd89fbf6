package config

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/testenv"
)

func TestPresetsFollowThePublishedURDFs(t *testing.T) {
	for _, name := range []string{"a1", "aliengo", "b2", "lite3", "go2w", "b2w"} {
		t.Run(name, func(t *testing.T) {
			preset := &mustRobot(t, name).Description
			file := testenv.Shared(t, "robots", name, name+".urdf")
			if name == "b2w" { // its wheels are meshes
				file = robotFolder(t, fmt.Sprintf("{format: 1, urdf: %q, wheel_radius: 0.113}", file))
			}
			published := &mustRobot(t, file).Description
			if len(preset.Bodies) != len(published.Bodies) {
				t.Fatalf("%d bodies, want %d", len(preset.Bodies), len(published.Bodies))
			}
			// same has the preset's number for each published joint.
			var same []int
			for _, j := range published.Joints {
				i := slices.Index(preset.JointNames(), j.Name)
				if i < 0 {
					t.Fatalf("the preset has no %s", j.Name)
				}
				same = append(same, i)
				checkLimits(t, preset.Joints[i], j)
			}
			checkMass(t, preset.Bodies[0], published.Bodies[0])
			for _, b := range published.Bodies[1:] {
				moved := slices.IndexFunc(preset.Bodies, func(p hal.Body) bool { return p.Joint == same[b.Joint] })
				checkMass(t, preset.Bodies[moved], b)
			}
			checkFeet(t, preset, published, same)
		})
	}
}

func checkLimits(t *testing.T, got, want hal.Joint) {
	t.Helper()
	const rounding = 0.0006 // the presets give three decimals
	within := got.Min >= want.Min-rounding && got.Max <= want.Max+rounding
	whole := got.Min <= want.Min+rounding && got.Max >= want.Max-rounding
	continuous := want.Max-want.Min > 2*math.Pi
	if got.Unbounded != want.Unbounded || !within || !whole && !continuous ||
		got.MaxTorque != want.MaxTorque || got.MaxVelocity != want.MaxVelocity {
		t.Errorf("limits %+v, want %+v", got, want)
	}
}

// The makers' four hips differ by a few millimetres and some 12% of inertia, where a preset mirrors one.
func checkMass(t *testing.T, got, want hal.Body) {
	t.Helper()
	if math.Abs(got.Mass-want.Mass) > 0.001 || geom.V(got.Center).Sub(geom.V(want.Center)).Norm() > 0.006 {
		t.Errorf("%s: %g kg at %.4f, want %g kg at %.4f", want.Name, got.Mass, got.Center, want.Mass, want.Center)
	}
	for axis := range 3 {
		if ratio := got.Inertia[axis][axis] / want.Inertia[axis][axis]; !(0.85 < ratio && ratio < 1.15) {
			t.Errorf("%s: the inertia about axis %d is %.2f times the published one", want.Name, axis, ratio)
		}
	}
}

func checkFeet(t *testing.T, preset, published *hal.Description, same []int) {
	t.Helper()
	if len(published.Feet) != 4 {
		t.Fatalf("the published feet are %+v", published.Feet)
	}
	random := rand.New(rand.NewPCG(1, 2))
	ours, theirs := make([]float64, len(same)), make([]float64, len(same))
	for range 200 {
		for k, i := range same {
			j := preset.Joints[i]
			if j.Unbounded {
				j.Min, j.Max = -10, 10
			}
			ours[i] = float64(j.Min) + random.Float64()*float64(j.Max-j.Min)
			theirs[k] = ours[i]
		}
		ourFrames, theirFrames := stance.Frames(preset, ours), stance.Frames(published, theirs)
		for _, want := range published.Feet {
			got := preset.Feet[slices.IndexFunc(preset.Feet, func(f hal.Foot) bool {
				return preset.Bodies[f.Body].Joint == same[published.Bodies[want.Body].Joint]
			})]
			at := ourFrames[got.Body].Point(geom.V(got.Sphere.Center))
			miss := at.Sub(theirFrames[want.Body].Point(geom.V(want.Sphere.Center))).Norm()
			allowed := 0.0003
			if preset.Name == "b2w" {
				allowed = 0.0015 // the maker's right wheels are 1 mm farther out than the left ones
			}
			sizeError := math.Abs(got.Sphere.Radius-want.Sphere.Radius) + math.Abs(got.Width-want.Width)
			if !(miss < allowed) || sizeError > 1e-9 {
				t.Fatalf("%s is %.4f m off at %.2f, with radius %g", want.Name, miss, ours, got.Sphere.Radius)
			}
		}
	}
}
