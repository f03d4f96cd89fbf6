package control_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

// chaos replaces a random share of an input with arbitrary bits, and asks for random modes.
func chaos(rng *rand.Rand, share float64) func(*control.Input) {
	inf := float32(math.Inf(1))
	awkward := []float32{nan, inf, -inf, math.MaxFloat32, -math.MaxFloat32, 1e-45, 99, -99, poison}
	scramble := func(lists ...[]float32) {
		for _, values := range lists {
			for i := range values {
				if rng.Float64() < share {
					choices := []float32{
						math.Float32frombits(rng.Uint32()), awkward[rng.IntN(len(awkward))], rng.Float32(),
					}
					values[i] = choices[rng.IntN(len(choices))]
				}
			}
		}
	}
	return func(in *control.Input) {
		st := &in.State
		st.Has |= hal.HasAcceleration
		in.External, in.Extra = []control.External{{Values: make([]float32, 2)}}, make([]float32, 1)
		scramble(st.Position[:], st.Velocity[:], st.Torque[:], st.Temperature[:], st.Quaternion[:], st.Gyro[:],
			st.Acceleration[:], in.Velocity[:], in.Extra, in.External[0].Values)
		if rng.Float64() < share/4 {
			in.Time = time.Duration(rng.Uint64())
			in.Delay = time.Duration(rng.Uint64())
			st.Age = time.Duration(rng.Uint64())
			in.Policy = int(rng.Int32()) - 1<<30
		}
		if rng.IntN(60) == 0 {
			in.Request = control.Request(rng.IntN(7))
		}
	}
}

// seeds is how many runs a property test makes. With -short, as for each mutant, it makes a few.
func seeds(n uint64) uint64 {
	if testing.Short() {
		return 1 + n/50
	}
	return n
}

func TestAnyBitsGiveASafeCommand(t *testing.T) {
	inferred, runs := 0, seeds(200)
	var robot hal.Description
	for seed := range runs {
		r := newRig(t, legged, func(c *control.Config) { robot = c.Robot }).walk()
		r.spoil = chaos(rand.New(rand.NewPCG(seed, 0)), []float64{0.002, 0.01, 0.1, 1}[seed%4])
		for range 200 {
			cmd := &r.tick().Command
			if r.out.Inferred {
				inferred++
			}
			for i, j := range robot.Joints {
				outOfRange := cmd.Position[i] < j.Min || cmd.Position[i] > j.Max
				if !cmd.Finite(hal.MaxJoints) || outOfRange || cmd.Kp[i] < 0 || cmd.Kd[i] < 0 {
					t.Fatalf("seed %d: %+v", seed, cmd)
				}
			}
		}
	}
	if inferred < 10*int(runs) {
		t.Errorf("only %d ticks reached the policy", inferred)
	}
}

func TestASnapshotHoldsEverything(t *testing.T) {
	for seed := range seeds(30) {
		r, twin := newRig(t, legged).walk(), newRig(t, legged)
		spoil := chaos(rand.New(rand.NewPCG(seed, 1)), 0.004)
		// The twin gets the same input, on a controller that has been scrambled and then restored.
		r.spoil = func(in *control.Input) {
			spoil(in)
			twin.ask(control.RequestStop)
			if err := twin.c.RestoreState(r.c.AppendState(nil)); err != nil {
				t.Fatal(err)
			}
			twin.c.Step(in, &twin.out)
		}
		for i := range 300 {
			r.tick()
			if !bytes.Equal(r.c.AppendState(nil), twin.c.AppendState(nil)) ||
				r.out.Command != twin.out.Command || r.out.Rules != twin.out.Rules {
				t.Fatalf("seed %d: tick %d differs after a restore", seed, i)
			}
		}
	}
}

func FuzzRestoreState(f *testing.F) {
	f.Add(newRig(f).walk().c.AppendState(nil))
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		if r := newRig(t); r.c.RestoreState(snapshot) == nil && r.ticks(3).Mode.String() == "unknown" {
			t.Error("restored into no mode")
		}
	})
}

func TestStepDoesNotAllocate(t *testing.T) {
	r := newRig(t, legged)
	snapshot := make([]byte, 0, r.c.MaxStateSize())
	allocations := testing.AllocsPerRun(5, func() {
		r.wish(0, 0)
		r.ask(control.RequestClear)
		r.ask(control.RequestStand)
		r.ticks(160)
		r.ask(control.RequestWalk)
		r.wish(poison, 0)
		r.ticks(3)
		r.c.AppendState(snapshot)
	})
	r.expect(control.ModeDamping, control.FaultNonFiniteAction)
	if allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}
