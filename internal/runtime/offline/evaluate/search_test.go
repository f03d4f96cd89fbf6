package evaluate

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// searched is a finished search over levels that end as given.
func searched(grades []grade, stride int) *search {
	k := &search{stride: stride, tried: make([]*outcome, len(grades))}
	k.try = func(level int) (attempt, error) { return attempt{&outcome{grade: grades[level]}, 1}, nil }
	_ = k.run() // try never fails
	return k
}

func TestASearchFindsEachFirstLevel(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // it is a number
	}
	rapid.Check(t, func(t *rapid.T) {
		grades := rapid.SliceOfN(rapid.SampledFrom([]grade{followed, missed, stopped, fell}), 1, 100).Draw(t, "grades")
		stride := rapid.IntRange(1, 8).Draw(t, "stride")
		// Where walks end by chance, a margin is at least an edge: the level before it was tried, and was better.
		chancy := searched(grades, stride)
		slices.Sort(grades)
		orderly := searched(grades, stride)
		for _, g := range []grade{missed, stopped, fell} {
			want, _ := slices.BinarySearch(grades, g)
			if got := orderly.first(g); got != want {
				t.Errorf("grade %d is first at %d, want %d", g, got, want)
			}
			if edge := chancy.first(g); edge > 0 && chancy.tried[edge-1] == nil {
				t.Errorf("grade %d is first at %d, and the level before it was not tried", g, edge)
			}
		}
		if most := len(grades)/stride + 2 + 3*3; orderly.walks > most {
			t.Errorf("%d walks, want %d at most", orderly.walks, most)
		}
	})
}

func TestAMarginIsTheWorstSeeds(t *testing.T) {
	a := &axis{levels: []float64{1, 0.8, 0.6, 0.4}}
	w := summarise(a, []*search{
		searched([]grade{followed, missed, missed, missed}, 2),
		searched([]grade{followed, followed, stopped, fell}, 2),
	})
	if *w.CommandLost != 0.8 || *w.Stopped != 0.6 || *w.Falls != 0.4 ||
		w.FallsBySeed[0] != nil || *w.FallsBySeed[1] != 0.4 {
		t.Errorf("got %+v", w)
	}
}

func TestLevels(t *testing.T) {
	for _, c := range []struct{ got, want []float64 }{
		{steps(0.0035, 0.002, 2), []float64{0.0035, 0.004, 0.006}},
		{steps(0.006, 0.002, 1), []float64{0.006, 0.008}},
		{factors(1, 0.5, 0.2), []float64{1, 0.5, 0.25, 0.2}},
		{factors(1, 2, 8), []float64{1, 2, 4, 8}},
		{factors(0.01, 0.5, 0.02), []float64{0.01}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}
