package main

import (
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/testenv"
)

func TestCheckBrokenModels(t *testing.T) {
	for name, want := range map[string]struct {
		status int
		phrase string
	}{
		"nan-weight":            {exitUsage, `"actor.weight" has NaN at index`},
		"inf-bias":              {exitUsage, `"actor.bias" has +Inf at index`},
		"residual-mismatch":     {exitUsage, `"residual" (Add): cannot combine [1,84,84,64] with [1,84,84,3]`},
		"width-mismatch":        {exitUsage, `"actor" (Gemm): takes 45 values and gets 48`},
		"unknown-operator":      {exitUsage, "FancyGate"},
		"cycle":                 {exitUsage, "has a cycle"},
		"huge-shape":            {exitUsage, "over the size limit"},
		"missing-external-data": {exitUsage, `"policy.onnx.data", which is missing`},
		"external-data-outside": {exitUsage, "leaves the model's folder"},
		"empty":                 {exitUsage, "is empty"},
		"truncated":             {exitUsage, "is truncated"},
		"lfs-pointer":           {exitUsage, "git lfs pull"},
		"pytorch-checkpoint":    {exitUsage, "torch.onnx.export"},
		"zero-std":              {exitFailed, `"normalise" (Div)`},
		"sqrt-negative":         {exitFailed, `"latent_std" (Sqrt)`},
		"exp-overflow":          {exitFailed, `"sigma" (Exp)`},
		"silent-broadcast":      {exitOK, `"add_offset" (Add) makes [12,12] from [1,12] and [12,1]`},
	} {
		t.Run(name, func(t *testing.T) {
			trot("check", testenv.Shared(t, "broken-models", name+".onnx")).expect(t, want.status, want.phrase)
		})
	}
}

func TestCheckModelVerdicts(t *testing.T) {
	trot("check", onnxtest.Dense(4, 8, 2).Write(t)).expect(t, exitOK, "proved finite")

	var v modelVerdict
	trot("check", "--json", onnxtest.NaNAbove(1, 50, 4, 2).Write(t)).expect(t, exitFailed).decode(t, &v)
	if v.OK || v.ProvedFinite || v.Failure == nil || v.Failure.Inputs["obs"][1] <= 50 {
		t.Errorf("%+v", v)
	}

	g := onnxtest.New()
	x := g.Input("x", 3)
	g.Output("y", g.Named("root", "Sqrt", g.Op("Sub", x, x)))
	trot("check", g.Write(t)).expect(t, exitOK, `"root" (Sqrt) might not stay finite`, "no proof")
}

func TestCheckFlagsAConstantAction(t *testing.T) {
	g := onnxtest.New()
	g.Output("actions", g.Layers(g.Random(1, 1, 4), 4, 2))
	var v modelVerdict
	trot("check", "--json", g.Write(t)).expect(t, exitOK, `"actions" is constant`).decode(t, &v)
	if len(v.Warnings) != 1 {
		t.Errorf("%+v", v)
	}
}

func TestCheckWarnsOfNoSoundModel(t *testing.T) {
	for _, folder := range []string{"policies", "models"} {
		files, _ := filepath.Glob(testenv.Shared(t, folder) + "/*/policy.onnx")
		for _, file := range files {
			var v modelVerdict
			trot("check", "--json", file).expect(t, exitOK).decode(t, &v)
			if len(v.Warnings) > 0 {
				t.Errorf("%s: %q", file, v.Warnings)
			}
		}
	}
}

func TestCheckModelAgainstGolden(t *testing.T) {
	file := func(policy, name string) string { return testenv.Shared(t, "policies", policy, name) }
	onnx := file("go2-isaaclab", "policy.onnx")
	trot("check", onnx, "--golden", file("go2-isaaclab", "golden.npz")).expect(t, exitOK, "agrees with the golden file")
	trot("check", onnx, "--golden", file("go2-robotlab", "golden.npz")).
		expect(t, exitFailed, "differs from the golden file")
	trot("check", onnx, "--golden", file("go1-playground", "golden.npz")).expect(t, exitUsage, `"obs"`)
}
