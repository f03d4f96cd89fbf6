package terrain

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/must"
)

func build(text string, seed uint64) Ground { return must.Get(Parse(text)).Build(seed) }

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"flat": "flat", "stairs": "stairs:0.1", " Stairs: .15": "stairs:0.15",
		"rough": "rough:0.05", "slope:0.3": "slope:0.3",
	} {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"": "expected flat,", "stair": "expected flat,", "flat:1": "no size",
		"stairs:10": "in metres", "stairs:": "size",
		"stairs:0,1": "stairs:0.1", "stairs:10cm": "in metres", "slope:15": "10 degrees", "rough:-1": "above 0",
		"rough:NaN": "above 0",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("stairs:0.1")
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(spec.String()); err != nil || again != spec || math.IsNaN(spec.Build(1).Height(2, 3)) {
			t.Errorf("%v came back as %v, %v", spec, again, err)
		}
	})
}

func TestLayout(t *testing.T) {
	for ground, heights := range map[string]map[float64]float64{
		"stairs:0.1": {0: 0, 1.49: 0, 1.51: 0.1, 1.81: 0.2, 2.71: 0.5, 3.69: 0.5, 3.71: 0.4, 4.89: 0.1, 4.91: 0,
			7.91: 0.1, -1.51: 0.1},
		"slope:0.2": {0: 0, 1.5: 0, 3: 0.3, 4.5: 0.6, 5.5: 0.6, 7: 0.3, 8.5: 0, 13: 0.3},
	} {
		for x, want := range heights {
			if got := build(ground, 1).Height(x, 40); math.Abs(got-want) > 1e-9 {
				t.Errorf("%s at %g m is %g m high, want %g", ground, x, got, want)
			}
		}
	}
}

func TestSeedsAndSizes(t *testing.T) {
	for _, text := range []string{"rough:0.1", "slope", "stairs"} {
		one, same, other := build(text, 1), build(text, 1), build(text, 2)
		low, high, differs := 0.0, 0.0, false
		for x := 0.0; x < 50; x += 0.05 {
			h := one.Height(x, 0)
			low, high, differs = min(low, h), max(high, h), differs || h != other.Height(x, 0)
			if h != same.Height(x, 0) || x < 0.8 && (h != 0 || other.Height(x, 0) != 0) {
				t.Fatalf("%s is %g m high at %g m", text, h, x)
			}
		}
		if !differs || text == "rough:0.1" && !(0.09 < high-low && high-low <= 0.1) {
			t.Errorf("%s spans %g to %g m; another seed differs: %v", text, low, high, differs)
		}
	}
}

// A search of the heights around a point must find the same distance that Near does.
func TestNearAgreesWithHeights(t *testing.T) {
	const reach, step = 0.12, 0.002
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range []string{"flat", "rough:0.15", "slope:0.5", "stairs:0.1"} {
		ground := build(text, 3)
		for range 40 {
			p := geom.Vec{X: 10*random.Float64() - 2, Y: 3 + random.Float64()}
			p.Z = ground.Height(p.X, p.Y) + 0.1*random.Float64()
			want := math.Inf(1)
			for x := -reach; x <= reach; x += step {
				for y := -reach; y <= reach; y += step {
					want = min(want, geom.Vec{X: x, Y: y, Z: max(p.Z-ground.Height(p.X+x, p.Y+y), 0)}.Norm())
				}
			}
			var got Touch
			for _, touch := range ground.Near(p, reach) {
				if touch.Found {
					got.offer(touch, reach)
				}
			}
			// Just past the place that it names is solid, and just short of it is not.
			within := func(by float64) bool {
				q := p.Sub(got.Normal.Scale(got.Distance + by))
				return q.Z < ground.Height(q.X, q.Y)
			}
			if !got.Found || math.Abs(got.Distance-want) > step || !within(1e-5) || within(-1e-5) {
				t.Fatalf("%s at %v: got %+v, want a distance of %g", text, p, got, want)
			}
		}
	}
}

func TestACornerHasATreadAndARiser(t *testing.T) {
	found := build("stairs:0.1", 1).Near(geom.Vec{X: 1.79, Z: 0.0999}, 0.02)
	tread, riser := found[1], found[0]
	if tread.Normal != up || math.Abs(tread.Distance+0.0001) > 1e-9 ||
		riser.Normal != (geom.Vec{X: -1}) || math.Abs(riser.Distance-0.01) > 1e-9 {
		t.Errorf("got %+v", found)
	}
}

func TestATileHasTheHeightsOfEveryPeriod(t *testing.T) {
	for _, text := range []string{"flat", "rough:0.1", "slope", "stairs"} {
		ground := build(text, 5)
		tile := ground.Tile()
		alongX, alongY := tile.X[len(tile.X)-1]-tile.X[0], tile.Y[len(tile.Y)-1]-tile.Y[0]
		for i := 1; i < len(tile.X); i++ {
			// Halfway to the next line shows a bend or a riser that the tile lacks.
			x := (tile.X[i-1] + tile.X[i]) / 2
			for j, y := range tile.Y {
				want := ground.Height(float64(x-2*alongX), float64(y+3*alongY))
				if got := (tile.Z[i-1][j] + tile.Z[i][j]) / 2; x > tile.X[i-1] && math.Abs(float64(got)-want) > 0.001 {
					t.Fatalf("%s at %g, %g: %g m, want %g", text, x, y, got, want)
				}
			}
		}
	}
}
