package physics_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/urdf"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/must"
)

// reference is what testdata/compare.py got from MuJoCo.
type reference struct {
	Joints           []string
	Armature, Kp, Kd float32
	Flight, Landing  []snapshot
}

type snapshot struct{ Position, Velocity, Torque, Acceleration []float64 }

func lopsided(t testing.TB) (*hal.Description, *reference) {
	t.Helper()
	var ref reference
	if err := json.Unmarshal(must.Get(os.ReadFile("testdata/mujoco.json")), &ref); err != nil {
		t.Fatal(err)
	}
	m := must.Get(urdf.Parse("lopsided.urdf", must.Get(os.ReadFile("testdata/lopsided.urdf")), nil))
	d := &hal.Description{Joints: m.Joints, Bodies: m.Bodies, Feet: m.Feet()}
	for i := range d.Joints {
		j := &d.Joints[i]
		j.Armature, j.StandKp, j.StandKd, j.DampKd = ref.Armature, ref.Kp, ref.Kd, ref.Kd
	}
	if !slices.Equal(d.JointNames(), ref.Joints) {
		t.Fatalf("joints %v, MuJoCo has %v", d.JointNames(), ref.Joints)
	}
	return d, &ref
}

func (from *snapshot) load(s *physics.State) {
	p, v := from.Position, from.Velocity
	s.Position, s.Orientation = geom.V([3]float64(p)), geom.Quat{W: p[3], X: p[4], Y: p[5], Z: p[6]}
	s.Linear, s.Angular = geom.V([3]float64(v)), geom.V([3]float64(v[3:]))
	copy(s.Angle[:], p[7:])
	copy(s.Speed[:], v[6:])
}

func hold(d *hal.Description) *hal.Command {
	var cmd hal.Command
	for i, j := range d.Joints {
		cmd.Kp[i], cmd.Kd[i] = j.StandKp, j.StandKd
	}
	return &cmd
}

func run(t testing.TB, e *physics.Engine, cmd *hal.Command, seconds, dt float64) {
	for range int(math.Round(seconds / dt)) {
		if err := e.Step(cmd, dt); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAccelerationsMatchMuJoCo(t *testing.T) {
	d, ref := lopsided(t)
	const dt = 0.001
	var worst float64
	for _, c := range ref.Flight {
		e := must.Get(physics.New(d))
		s := e.State()
		c.load(s)
		var cmd hal.Command
		for i, torque := range c.Torque {
			cmd.Torque[i] = float32(torque)
		}
		run(t, e, &cmd, dt, dt)
		linear, angular := s.Linear.Array(), s.Angular.Array()
		for i, v := range slices.Concat(linear[:], angular[:], s.Speed[:len(d.Joints)]) {
			worst = max(worst, math.Abs((v-c.Velocity[i])/dt-c.Acceleration[i])/max(1, math.Abs(c.Acceleration[i])))
		}
	}
	t.Logf("largest relative error %.2g", worst)
	if len(ref.Flight) == 0 || !(worst < 1e-5) {
		t.Fail()
	}
}

func TestLandingMatchesMuJoCo(t *testing.T) {
	d, ref := lopsided(t)
	for _, dt := range []float64{0.002, 0.0001} {
		e := must.Get(physics.New(d))
		s := e.State()
		ref.Landing[0].load(s)
		var position, angle float64
		for _, want := range ref.Landing[1:] {
			run(t, e, hold(d), 0.1, dt)
			position = max(position, s.Position.Sub(geom.V([3]float64(want.Position))).Norm())
			for i, a := range want.Position[7:] {
				angle = max(angle, math.Abs(s.Angle[i]-a))
			}
		}
		t.Logf("at steps of %g s the base strays by %.4f m at most, and a joint by %.4f rad", dt, position, angle)
		if !(position < 0.005 && angle < 0.02) {
			t.Fail()
		}
	}
}
