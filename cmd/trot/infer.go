package main

import (
	"io"
	"slices"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/runtime/golden"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/model"
)

func init() { register[inferCmd]("infer", "Run a model on the cases of an npz file.") }

type inferCmd struct {
	Model   string `arg:"" placeholder:"MODEL.onnx" help:"The ONNX file."`
	Inputs  string `required:"" placeholder:"IN.npz" help:"${infer_inputs}"`
	Outputs string `required:"" placeholder:"OUT.npz" help:"${infer_outputs}"`
	Force   bool   `help:"Replace OUT.npz if it exists."`
}

func (c *inferCmd) Run(con *console) error {
	stopSignals := cleanUpOnSignals()
	defer stopSignals()
	if err := atomicfile.Check(c.Outputs, c.Force); err != nil {
		return err
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	arrays, err := golden.Infer(m, c.Inputs)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return npz.Write(w, arrays...) }
	if err := atomicfile.Write(c.Outputs, c.Force, write); err != nil {
		return err
	}

	con.printf("wrote %s\n", c.Outputs)
	shapes := map[string][]int{}
	for _, a := range arrays {
		shapes[a.Name] = a.Shape
		con.printf("  %s %v\n", safetext.Line(a.Name), a.Shape)
		if i := slices.IndexFunc(a.Data, func(v float32) bool { return !fmath.Finite(v) }); i >= 0 {
			valuesPerCase := len(a.Data) / a.Shape[0]
			con.warnf("output %q holds %g in case %d; if the inputs are finite, try `trot check`",
				a.Name, a.Data[i], i/valuesPerCase)
		}
	}
	return con.report(map[string]any{"file": c.Outputs, "kernel": model.Kernel(), "outputs": shapes})
}
