package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/offline/bench"
	"github.com/trotrt/trot/model"
)

// The variants, by the names that head their columns.
const (
	trot, trotAgain, trotHalf     = "Trot", "Trot again", "Trot f16"
	trotRehearsed, halfRehearsed  = "Trot rehearsed", "Trot f16 rehearsed"
	onnxRuntime, runtimeRehearsed = "ORT", "ORT rehearsed"
	xnnpack, weightRead           = "XNNPACK", "Weight read"
)

// medians are times in µs, by variant.
type medians map[string]float64

// result is that of one model.
type result struct {
	name              string
	backToBack, paced medians
}

func measure(file string) (r result, err error) {
	m, err := model.Load(file)
	if err != nil {
		return r, err
	}
	half, err := loadRounded(file)
	if err != nil {
		return r, err
	}
	ours, oursHalf := bench.Session(m), bench.Session(half)
	theirs, err := openORT(file, m, ours)
	if err != nil {
		return r, err
	}
	defer theirs.close()
	variants := map[string]*bench.Variant{
		trot:          {Run: ours.Run},
		trotAgain:     {Run: ours.Run},
		trotHalf:      {Run: oursHalf.Run},
		trotRehearsed: bench.Rehearsed(m, ours),
		halfRehearsed: bench.Rehearsed(half, oursHalf),
		weightRead:    {Run: m.ReadWeights},
		onnxRuntime:   {Run: theirs.run},
		// Its weights cannot be read in slices. Whole runs may end late, but they leave it as warm as it can be.
		runtimeRehearsed: {Run: theirs.run, Rehearse: theirs.run, Slice: theirs.run},
	}
	plain, err := openIfPlain(file, m, ours)
	if err != nil {
		return r, err
	}
	if plain != nil {
		defer plain.close()
		variants[xnnpack] = &bench.Variant{Run: plain.run}
	}

	runtime.GC() // now, and not beside the timed runs
	r.backToBack = timeAll(bench.Schedule{Clock: clock.Real{}, Runs: *runs}, variants, backToBack.variants)
	r.paced = timeAll(bench.Schedule{Clock: clock.Real{}, Runs: *pacedRuns, RateHz: *rate}, variants, paced.variants)
	if plain != nil {
		if err := compare(ours.Output(0), plain.output()); err != nil {
			return r, fmt.Errorf("XNNPACK: %w", err)
		}
	}
	return r, theirs.agrees(m, ours)
}

// timeAll times those of the named variants that there are.
func timeAll(schedule bench.Schedule, variants map[string]*bench.Variant, names []string) medians {
	var timed []string
	var turns []*bench.Variant
	for _, name := range names {
		if v := variants[name]; v != nil {
			timed, turns = append(timed, name), append(turns, v)
		}
	}
	out := medians{}
	for i, times := range schedule.Time(turns...) {
		out[timed[i]] = times.Percentile(50)
	}
	return out
}

// loadRounded loads a copy of the model whose weights are rounded as `trot import --float16` rounds them.
func loadRounded(file string) (*model.Model, error) {
	files, _, err := model.RoundWeights(file)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "ortbench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	for name, data := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return nil, err
		}
	}
	return model.Load(filepath.Join(folder, filepath.Base(file)))
}

// openIfPlain returns nil for a network that is more than a chain of dense layers.
func openIfPlain(file string, m *model.Model, s *model.Session) (*xnnNetwork, error) {
	in, out := m.Inputs(), m.Outputs()
	if len(in) != 1 || len(out) != 1 {
		return nil, nil
	}
	layers, err := plainLayers(file, in[0].Name, out[0].Name, in[0].Len())
	if layers == nil {
		return nil, err
	}
	return openXNNPACK(layers, s.Input(0))
}

// compare checks that a peer did the same work as Trot.
func compare(ours, theirs []float32) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("it has %d values, and Trot %d", len(theirs), len(ours))
	}
	for i, want := range theirs {
		if near := math.Abs(float64(ours[i]-want)) <= 2e-3*max(1, math.Abs(float64(want))); !near {
			return fmt.Errorf("value %d is %g, and Trot has %g", i, want, ours[i])
		}
	}
	return nil
}
