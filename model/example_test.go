package model_test

import (
	"fmt"
	"log"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

func Example() {
	// A small network in memory. A file on disk is read with model.Load.
	files := onnxtest.NaNAbove(0, 10, 45, 32, 12).FS("policy.onnx")
	m, err := model.LoadFS(files, "policy.onnx")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Inputs(), m.Outputs())

	s := m.NewSession()
	obs, actions := s.Input(0), s.Output(0)
	obs[0] = 11
	s.Run()
	fmt.Println(actions[0], "from", s.FirstNonFinite())
	// Output:
	// [{obs [1 45]}] [{actions [1 12]}]
	// NaN from node "trap" (Sqrt)
}
