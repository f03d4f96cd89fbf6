package replay

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/record"
	rt "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

func TestTraceIsTheLogWithoutTheFade(t *testing.T) {
	p := rt.Policy(onnxtest.Dense(49, 12), func(s *policy.Spec) {
		feet := policy.Term{
			Kind: policy.FootContact, Of: []string{"FL_foot", "RR_foot"}, Threshold: 0.01, Scale: []float32{-2},
		}
		s.Observations[0].Terms = append(s.Observations[0].Terms, feet)
	})
	file := rt.NewRun(p).Bytes(t, 300)
	var logged [][]float32
	_ = read(file).Each(func(t *record.Tick) error {
		if t.Out.Inferred {
			logged = append(logged, slices.Clone(t.Out.Observation))
		}
		return nil
	})
	var b bytes.Buffer
	must.Get(WriteTrace(&b, read(file), 1))
	rows := must.Get(csv.NewReader(&b).ReadAll())
	cell := func(row int, column string) float32 {
		return float32(must.Get(strconv.ParseFloat(rows[1+row][slices.Index(rows[0], column)], 32)))
	}
	if len(rows) != 1+len(logged) || cell(0, "t") != 0 ||
		cell(1, "obs_33") != cell(0, "action_0") || logged[1][33] == cell(0, "action_0") ||
		cell(0, "target_FR_hip_joint") != cell(0, "action_0")/4 {
		t.Fatalf("%d rows for %d ticks:\n%s", len(rows), len(logged), rows[:3])
	}
	for row := 50; row < len(logged); row++ {
		for i, want := range logged[row] {
			if got := cell(row, "obs_"+strconv.Itoa(i)); fmath.Abs(got-want) > 1e-5 {
				t.Fatalf("row %d, obs_%d is %g, and %g in the log", row, i, got, want)
			}
		}
	}
	if _, err := WriteTrace(&b, read(file), 2); err == nil {
		t.Error("a stretch that does not exist was exported")
	}
}

func TestArraysHoldEveryTick(t *testing.T) {
	file := troubled(t, 200)
	var b bytes.Buffer
	must.Get(WriteArrays(&b, read(file)))
	path := filepath.Join(t.TempDir(), "a.npz")
	if err := os.WriteFile(path, b.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	archive := must.Get(npz.Open(path))
	defer archive.Close()
	obs, q := must.Get(archive.Read("obs")), must.Get(archive.Read("q"))
	if !slices.Equal(obs.Shape, []int{200, 106}) || !slices.Equal(q.Shape, []int{200, 12}) {
		t.Fatal(obs.Shape, q.Shape)
	}
	_ = read(file).Each(func(tick *record.Tick) error {
		row := obs.Data[106*tick.Index:][:106]
		rightObservation := !fmath.Finite(row[0])
		if tick.Out.Inferred {
			rightObservation = slices.Equal(row, tick.Out.Observation)
		}
		rightAngles := slices.EqualFunc(q.Data[12*tick.Index:][:12], tick.In.State.Position[:12], fmath.Same)
		if !rightObservation || !rightAngles {
			t.Fatalf("tick %d differs", tick.Index)
		}
		return nil
	})
}

func TestArraysHoldDelayVoltageAndTemperatures(t *testing.T) {
	run := rt.NewRun(rt.Recurrent())
	ticks := 0
	run.Script = func(r *rt.Run, in *control.Input, _ int) {
		st := &in.State
		st.Has, st.Voltage, st.Temperature[11] = st.Has|hal.HasVoltage|hal.HasTemperature, 27.5, 41
		if ticks == 1 {
			st.Has &^= hal.HasVoltage | hal.HasTemperature
		}
		r.Clock.SleepUntil(in.Time + 3*time.Millisecond)
		ticks++
	}
	var b bytes.Buffer
	must.Get(WriteArrays(&b, read(run.Bytes(t, 2))))
	path := filepath.Join(t.TempDir(), "a.npz")
	must.Get(0, os.WriteFile(path, b.Bytes(), 0o666))
	archive := must.Get(npz.Open(path))
	defer archive.Close()
	temperature := must.Get(archive.Read("temperature")).Data
	got := fmt.Sprint(must.Get(archive.Read("delay")).Data, must.Get(archive.Read("voltage")).Data, temperature[11:13])
	if got != "[0.003 0.003] [27.5 NaN] [41 NaN]" {
		t.Errorf("got %s", got)
	}
}
