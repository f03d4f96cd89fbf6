package parity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

const (
	alongX = "[-0.4, -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]"
	alongY = "[-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]"
	scan   = "{term: height_scan, x_m: " + alongX + ", y_m: " + alongY +
		", fastest: x, height_m: 0.5, scale: 5, clip: 1, clip_first: true}"
)

// policyOf has one observation, of that width.
func policyOf(observation string, width int) *policy.Policy {
	text := "format: 1\nrate_hz: 50\njoints: [a]\ndefault_pose: 0\ngains: {kp: 20, kd: 1}\nobservations: {obs: " +
		observation + "}\n" +
		"networks: [{name: n, file: n.onnx, inputs: {obs: obs}}]\naction: {from: n.actions, scale: 1}"
	root := must.Get(yamlfile.Parse("policy.yaml", []byte(text)))
	return must.Get(config.BuildPolicy(root, "test", onnxtest.Dense(width, 1).FS("n.onnx")))
}

// traceOf goes through the text of a CSV.
func traceOf(ticks int, row func(tick int, put func(name string, v float64))) *Trace {
	var text strings.Builder
	row(0, func(name string, _ float64) { text.WriteString(name + ",") })
	for tick := range ticks {
		text.WriteString("\n")
		row(tick, func(_ string, v float64) { fmt.Fprintf(&text, "%.7f,", v) })
	}
	return must.Get(ReadTrace("trace", strings.NewReader(text.String())))
}

// walkOver is what training would record of scan, for a robot that bobs along a curve from level ground.
func walkOver(ground func(x, y float64) float64, noise float64) *Trace {
	random := rand.New(rand.NewPCG(1, 2))
	return traceOf(150, func(tick int, put func(string, float64)) {
		yaw := 0.004 * float64(tick)
		x, y := 3*math.Sin(yaw), 3-3*math.Cos(yaw)
		z := 0.33 + 0.02*math.Sin(float64(tick)/3) + (ground(x-0.1, y)+ground(x+0.1, y))/2
		for i, v := range []float64{x, y, z, math.Cos(yaw / 2), 0, 0, math.Sin(yaw / 2)} {
			put([]string{"pos_x", "pos_y", "pos_z", "quat_w", "quat_x", "quat_y", "quat_z"}[i], v)
		}
		for i := range 77 {
			ahead, left := -0.4+0.1*float64(i%11), -0.3+0.1*float64(i/11)
			under := ground(x+ahead*math.Cos(yaw)-left*math.Sin(yaw), y+ahead*math.Sin(yaw)+left*math.Cos(yaw))
			put(fmt.Sprint("obs_", i), 5*min(max(z-under-0.5+noise*(2*random.Float64()-1), -1), 1))
		}
	})
}

func stairs(x, _ float64) float64 { return 0.1 * max(math.Floor(x/0.3), 0) }

func hills(x, y float64) float64 {
	return 0.08 * min(max(x-0.2, 0), 1) * math.Sin(5*x) * math.Cos(4*y+1)
}

func expectOnly(t *testing.T, what string, r *Result, kind, words string) {
	t.Helper()
	if len(r.Causes) != 1 || r.Causes[0].Kind != kind || !strings.Contains(r.Causes[0].Message, words) {
		t.Errorf("%s: got %+v, want %s with %q; notes: %q", what, r.Causes, kind, words, r.Notes)
	}
}

func checkScan(trace *Trace, edit ...string) *Result {
	return must.Get(Check(policyOf("{terms: ["+strings.NewReplacer(edit...).Replace(scan)+"]}", 77), trace, Tolerance))
}

func TestMistakesInAScan(t *testing.T) {
	for name, ground := range map[string]func(x, y float64) float64{"stairs": stairs, "hills": hills} {
		trace := walkOver(ground, 0)
		if r := checkScan(trace); !r.Match || r.Notes != nil || !slices.Contains(r.Checked, "height_scan") {
			t.Errorf("%s: the right scan gives %+v", name, r)
		}
		for _, c := range [][4]string{
			{"fastest: x", "fastest: y", kindOrder, "set `fastest: x`"},
			{alongX, "[0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0, -0.1, -0.2, -0.3, -0.4]", kindOrder, "reverse `x_m`"},
			{"scale: 5", "scale: -5", kindSign, "negate"},
			{"scale: 5", "scale: 2", kindScale, "about scale 5"},
			{"height_m: 0.5", "height_m: 0", kindOffset, "`height_m: 0.50`"},
			{"height_m: 0.5", "height_m: 0.47", kindOffset, "`height_m: 0.50`"},
		} {
			expectOnly(t, name+", "+c[1], checkScan(trace, c[0], c[1]), c[2], c[3])
		}
	}
	mirrored := checkScan(walkOver(hills, 0), alongY, "[0.3, 0.2, 0.1, 0, -0.1, -0.2, -0.3]")
	expectOnly(t, "mirrored", mirrored, kindOrder, "reverse `y_m`")
}

func TestAScanThatCannotBeJudgedSaysSo(t *testing.T) {
	for name, trace := range map[string]*Trace{
		"flat": walkOver(func(_, _ float64) float64 { return 0 }, 0), "noisy": walkOver(stairs, 0.1),
	} {
		if r := checkScan(trace); !r.Match ||
			!strings.Contains(fmt.Sprint(r.Notes), "order of height_scan is not confirmed") {
			t.Errorf("%s: got %+v", name, r)
		}
	}
	placeless := walkOver(stairs, 0)
	delete(placeless.columns, "pos_x")
	placeless.columns["action_0"] = make([]float32, placeless.ticks)
	if r := checkScan(placeless); !strings.Contains(fmt.Sprint(r.Notes), "needs pos and quat") {
		t.Errorf("without pos_x: got %+v", r)
	}
}

func TestColumnsOfAnExternalTerm(t *testing.T) {
	trace := traceOf(10, func(tick int, put func(string, float64)) {
		for i := range 100 {
			depth := 1 + math.Sin(float64(tick+i))/2
			put(fmt.Sprint("EXT_Front_", i), depth)
			put(fmt.Sprint("obs_", i), depth/2)
		}
	})
	check := func(scale string) *Result {
		const term = "{terms: [{term: depth_image, name: Front, width: 10, height: 10, missing_m: 2, scale: %s}]}"
		return must.Get(Check(policyOf(fmt.Sprintf(term, scale), 100), trace, Tolerance))
	}
	if r := check("0.5"); !r.Match {
		t.Errorf("got %+v", r)
	}
	expectOnly(t, "a depth range of 4 m", check("0.25"), kindScale, "training used scale 0.5, policy.yaml has 0.25")
}

func TestAGivenPastIsFound(t *testing.T) {
	trace := traceOf(10, func(tick int, put func(string, float64)) {
		for i := range 6 {
			v := float64(tick - i/2 + 1)
			if v < 1 {
				v = -float64(i % 2)
			}
			put(fmt.Sprint("obs_", i), v)
		}
	})
	check := func(fill string) *Result {
		const observation = "{terms: [{term: external, name: e, size: 2%s}], history: {frames: 3, order: newest_first}}"
		return must.Get(Check(policyOf(fmt.Sprintf(observation, fill), 6), trace, Tolerance))
	}
	expectOnly(t, "zeros", check(""), kindHistory, "0, -1]`")
	if r := check(", fill: [0, -1]"); !r.Match {
		t.Errorf("got %+v", r)
	}
}

func TestASawtoothThatIsSummed(t *testing.T) {
	summed := func(start float64) *Trace {
		return traceOf(30, func(tick int, put func(string, float64)) {
			phase := start
			for range tick {
				phase = math.Mod(phase+0.1, 1) // ten of these come to just under 1
			}
			put("t", float64(tick)/50)
			put("obs_0", phase)
		})
	}
	p := policyOf("{terms: [{term: sawtooth, frequency_hz: 5, phases: [0]}]}", 1)
	if r := must.Get(Check(p, summed(0), Tolerance)); !r.Match || r.MaxAbsError > Tolerance {
		t.Errorf("got %+v", r)
	}
	if r := must.Get(Check(p, summed(0.5), Tolerance)); r.Match {
		t.Errorf("half a cycle off: got %+v", r)
	}
}
