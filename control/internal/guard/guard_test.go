package guard

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/hal"
)

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))
)

const tick = 20 * time.Millisecond

func joints() []hal.Joint {
	return []hal.Joint{
		{Name: "hip", Min: -1, Max: 2, MaxTorque: 10, Stand: 0.5},
		{Name: "knee", Min: -2, Max: -1, MaxTorque: 10, Stand: -1.5},
	}
}

func goodState() *hal.State {
	return &hal.State{Has: ^hal.Signals(0), Quaternion: [4]float32{1}, Position: [hal.MaxJoints]float32{0, -1.5}}
}

func copyState(t *testing.T, from, to func(*snapshot.Codec)) {
	t.Helper()
	var c snapshot.Codec
	from(&c)
	c.Restoring = true
	to(&c)
	if c.Err() != nil {
		t.Fatal(c.Err())
	}
}

// expectRestored copies a snapshot of used into fresh, which must then be its equal.
func expectRestored[T interface{ Visit(*snapshot.Codec) }](t *testing.T, used, fresh T) {
	t.Helper()
	copyState(t, used.Visit, fresh.Visit)
	if !reflect.DeepEqual(used, fresh) {
		t.Errorf("saved %+v, restored %+v", used, fresh)
	}
}

// periods span the rates that a policy may have.
var periods = []time.Duration{time.Second / 30, tick, 5 * time.Millisecond, time.Millisecond}

// never is what firstTime returns if nothing happens.
const never = time.Hour

// firstTime calls step once a period for 3 s, with the time, and returns that of the first call that gives true.
func firstTime(period time.Duration, step func(now float32) bool) time.Duration {
	for now := period; now <= 3*time.Second; now += period {
		if step(Seconds(now)) {
			return now
		}
	}
	return never
}

// expectTime allows for the time being counted in ticks.
func expectTime(t *testing.T, what string, got, want, period time.Duration) {
	t.Helper()
	if (got - want).Abs() > period+min(want/20, 50*time.Millisecond) {
		t.Errorf("%s, every %v: after %v, want %v", what, period, got, want)
	}
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }

func anyBits(rng *rand.Rand) float32 {
	return [...]float32{math.Float32frombits(rng.Uint32()), nan, inf, -inf, 0, rng.Float32()}[rng.IntN(6)]
}

func between(rng *rand.Rand, lo, hi float32) float32 { return lo + (hi-lo)*rng.Float32() }

// tries is the number of cases of a property test.
func tries() int {
	if testing.Short() {
		return 2000
	}
	return 100_000
}
