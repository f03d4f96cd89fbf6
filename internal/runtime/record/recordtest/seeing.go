package recordtest

import (
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
)

// Seeing is the demo policy with a second observation of these terms. No network reads that, so it walks as ever.
func Seeing(terms ...policy.Term) *policy.Policy {
	demo := must.Get(config.DemoPolicy())
	spec := demo.Spec()
	spec.Observations = append(spec.Observations[:1:1], policy.Observation{Name: "seen", Terms: terms})
	files, _ := demo.Files()
	return must.Get(policy.New(spec, files))
}

// Depth is a depth image named "depth", which may be 200 ms old.
func Depth(width, height int) policy.Term {
	return policy.Term{
		Kind: policy.DepthImage, Image: policy.Image{Width: width, Height: height, Missing: 3},
		External: policy.External{Name: "depth", MaxAge: 200 * time.Millisecond},
	}
}

// Scan is a height scan of six points, which may be 200 ms old.
func Scan() policy.Term {
	return policy.Term{
		Kind: policy.HeightScan, Grid: policy.Grid{X: []float32{0, 0.5, 1}, Y: []float32{-0.25, 0.25}, Height: 0.5},
		External: policy.External{MaxAge: 200 * time.Millisecond},
	}
}
