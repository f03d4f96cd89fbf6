package importer

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/yamlfile"
)

func names(f files) []string { return slices.Sorted(maps.Keys(f)) }

func TestNothingIsOverwritten(t *testing.T) {
	o := Options{Preset: "genesis", Dir: t.TempDir()} // an empty folder will do
	files{"first.onnx": onnx(45, 12)}.must(t, o)
	if err := os.WriteFile(filepath.Join(o.Dir, "notes.txt"), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	before, second := contents(t, o.Dir), files{"second.onnx": onnx(45, 8, 12)}
	_, err := second.try(t, o)
	refused(t, err, "--force")

	o.Force = true
	_, err = files{"wide.onnx": onnx(46, 12)}.try(t, o)
	refused(t, err, "does not fit")
	link := filepath.Join(t.TempDir(), "link.onnx")
	sources := []string{o.Dir, filepath.Join(o.Dir, "first.onnx")}
	if os.Symlink(sources[1], link) == nil {
		sources = append(sources, link)
	}
	for _, source := range sources {
		_, err = Import(Options{Sources: []string{source}, Preset: o.Preset, Dir: o.Dir, Force: true})
		refused(t, err, "holds the source")
	}
	same(t, "after the refusals", contents(t, o.Dir), before)

	second.must(t, o)
	same(t, "after --force", names(contents(t, o.Dir)), []string{"./", "notes.txt", "policy.yaml", "second.onnx"})

	o.Dir = files{"thesis.tex": ""}.save(t)
	_, err = second.try(t, o)
	refused(t, err, "not a policy folder")
	o.Dir = filepath.Join(o.Dir, "thesis.tex")
	_, err = second.try(t, o)
	refused(t, err, "choose another folder")
}

func TestAFailedSwapIsUndone(t *testing.T) {
	o := Options{Preset: "genesis", Dir: t.TempDir(), Force: true}
	files{"first.onnx": onnx(45, 12)}.must(t, o)
	if err := os.MkdirAll(filepath.Join(o.Dir, "second.onnx", "in the way"), 0o777); err != nil {
		t.Fatal(err)
	}
	before := contents(t, o.Dir)
	_, err := files{"second.onnx": onnx(45, 12)}.try(t, o)
	refused(t, err, "second.onnx")
	same(t, "folder", contents(t, o.Dir), before)
}

func TestGoldenFiles(t *testing.T) {
	golden := func(width int) string {
		var b bytes.Buffer
		if err := npz.Write(&b, npz.Array{Name: "obs", Shape: []int{1, 1, width}, Data: make(f32, width)},
			npz.Array{Name: "actions", Shape: []int{1, 1, 12}, Data: slices.Repeat(f32{9}, 12)}); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	run, o := files{"a.onnx": onnx(45, 12)}, Options{Preset: "genesis"}
	r := run.with("golden.npz", golden(45)).must(t, o)
	same(t, "golden", r.Policy.Spec().Networks[0].Golden, "golden.npz")
	r.warned(t, "will refuse", "differs from the golden file")
	r = run.with("golden.npz", golden(48)).must(t, o)
	same(t, "files", names(contents(t, r.Dir)), []string{"./", "a.onnx", "policy.yaml"})
	r.warned(t, "left out")
}

func TestChainOfTwoWithOneName(t *testing.T) {
	r := files{"body/policy.onnx": onnx(2102, 12), "adapt/policy.onnx": onnx(2100, 2)}.
		must(t, Options{Preset: "walk-these-ways", Sources: []string{"body/policy.onnx", "adapt/policy.onnx"}})
	nets := r.Policy.Spec().Networks
	same(t, "files", []string{nets[0].File, nets[1].File}, []string{"policy.onnx", "actor/policy.onnx"})
	same(t, "wiring", nets[1].Inputs["obs"], []string{"obs", "adaptation.actions"})
}

func TestPortsAreTakenFromTheFile(t *testing.T) {
	for _, c := range []struct {
		state map[string]string
		axes  []int
		ok    bool
	}{
		{map[string]string{"h_in": "h_out", "c_in": "c_out"}, []int{1, 1, 12}, true},
		{map[string]string{"h0": "hn", "c0": "cn"}, []int{1, 12}, true},
		{map[string]string{"hidden": "next_hidden"}, []int{1, 12}, true},
		{map[string]string{"onnx::GRU_1": "72"}, []int{1, 1, 12}, true},
		{map[string]string{"a": "x", "b": "y"}, []int{1, 1, 12}, false},
	} {
		g := onnxtest.New()
		for _, in := range slices.Sorted(maps.Keys(c.state)) {
			g.Output(c.state[in], g.Op("Tanh", g.Input(in, c.axes...)))
		}
		g.Output("joint: 1, #2", g.Layers(g.Input("input.1", 1, 45), 45, 12))
		r, err := files{"a b.onnx": string(g.Bytes())}.try(t, Options{Preset: "genesis"})
		if !c.ok {
			refused(t, err, "NAME_in and NAME_out")
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		s := r.Policy.Spec()
		same(t, "wiring",
			[]any{s.Networks[0].State, s.Networks[0].Inputs["input.1"], s.Action.From},
			[]any{c.state, []string{"obs"}, "actor.joint: 1, #2"})
	}
	r := files{"a.onnx": onnx(45, 24)}.must(t, Options{Preset: "genesis", Action: "actions[12:24]"})
	same(t, "action", r.Policy.Spec().Action.From, "actor.actions[12:24]")

	g := onnxtest.Dense(45, 12)
	g.Output("sampled", g.Op("FancyGate", "obs"))
	r = files{"a.onnx": string(g.Bytes())}.must(t, Options{Preset: "genesis", Action: "actions"})
	same(t, "outputs", len(r.Policy.Model(0).Outputs()), 1)
}

func TestPresetFlags(t *testing.T) {
	run := files{"a.onnx": onnx(235, 12)}
	stock := run.must(t, Options{Preset: "legged-gym"}).Policy.Spec()
	same(t, "height scan", stock.Observations[0].Terms[7].Grid, gymScan().Grid)
	reversed := slices.Clone(stock.Joints)
	slices.Reverse(reversed)
	s := run.must(t, Options{Preset: "legged-gym", Joints: reversed, RateHz: 100, Kp: f32{33}}).Policy.Spec()
	same(t, "values", []any{s.RateHz, s.Kp[5], s.Kd[5], s.DefaultPose[:3]}, []any{100, 33, 0.5, f32{-1.5, 1, -0.1}})
	same(t, "the preset itself", run.must(t, Options{Preset: "legged-gym"}).Policy.Spec(), stock)
}

func TestUsersTextStaysText(t *testing.T) {
	joints := []string{
		"a\nrate_hz: 1", `"]}, #`, "null", "*\\\u2028\u0085\t é", "[", "1e3", "- x", "~", "a: b", "'", "&a", "<<",
	}
	r := files{"a\nformat: 2 #.onnx": onnx(45, 12)}.must(t, Options{Preset: "robot-lab", Joints: joints})
	same(t, "joints", r.Policy.Spec().Joints, joints)
	run := files{"x\nname: y\r.yaml": sample(t, "deploy/deploy.yaml"), "a.onnx": onnx(17, 4)}
	r = run.must(t, Options{Robot: biped})
	same(t, "name", r.Policy.Spec().Name, "out")
}

func TestValuesSurviveSpelling(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	name := rapid.OneOf(rapid.StringMatching(`[FR][LR]_(hip|knee)(_j)?`), rapid.StringN(1, 8, -1))
	rapid.Check(t, func(t *rapid.T) {
		joint := rapid.OneOf(name, rapid.StringMatching(`[ab][lr]?[_/.][xy]`))
		joints := rapid.SliceOfNDistinct(joint, 1, 14, rapid.ID).Draw(t, "joints")
		if rapid.Bool().Draw(t, "plain") {
			joints = append(where(joints, plainWord.MatchString), "z")
			joints = slices.Compact(slices.Sorted(slices.Values(joints)))
		}
		values := rapid.SliceOfN(rapid.SampledFrom(f32{0, 0.1, -1e-7}), len(joints), len(joints)).Draw(t, "values")
		text := "j: # " + comment(joints[0]) + "\n" + wrap(flow(each(joints, quote)), "  ") +
			"\nv:\n" + wrap(perName(each(values, number), joints), "  ")
		root, err := yamlfile.Parse("f", []byte(text))
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		sameJoints := slices.Equal(root.Get("j").Texts(), joints)
		if !sameJoints || !slices.Equal(each(root.Get("v").Each(joints), float), values) {
			t.Fatalf("%v in\n%s", root.Err(), text)
		}
	})
}
