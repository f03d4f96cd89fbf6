package guess

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/trotrt/trot/control/policy"
)

// response is how the action depends on each input, over random inputs of a walk's size.
// At any one point, a trained network's slopes are mostly noise.
type response struct {
	slope     [][]float64 // the mean, by input and then by output
	strength  []float64   // the root mean square of an input's slopes
	mean, std []float32   // the normaliser's, if the model has one
}

const (
	// probeRuns is about how often the network runs: a fifth of a second for one of the usual size.
	probeRuns = 6000
	// mostProbes bounds the points for a narrow input, where more would hardly steady the means.
	mostProbes = 100
	// fewestProbes holds for a long history, whose repeats make up for the noise.
	fewestProbes = 6
	// usualSpread is about that of an input that was scaled by hand.
	usualSpread = 0.3
	// warmUp is the ticks that a recurrent network sees a point for, before it is measured there.
	warmUp = 3
)

// probe ends early when ctx does, and so will the search.
func probe(ctx context.Context, net network, p *policy.Policy) *response {
	in, outputs := net.Observation(), len(net.Action())
	r := &response{strength: make([]float64, len(in))}
	for range in {
		r.slope = append(r.slope, make([]float64, outputs))
	}
	r.readNormaliser(p, len(in))
	random := rand.New(rand.NewPCG(1, 1))
	probes := min(max(probeRuns/len(in), fewestProbes), mostProbes)
	base := make([]float32, outputs)
	for done := 0; done < probes && ctx.Err() == nil; done++ {
		net.Reset()
		for i := range in {
			middle, spread := r.usual(i)
			in[i] = middle + spread*float32(random.NormFloat64())
		}
		for range warmUp {
			net.Infer()
			net.Commit(1)
		}
		net.Infer()
		copy(base, net.Action())
		for i, was := range in {
			if ctx.Err() != nil {
				break
			}
			_, spread := r.usual(i)
			step := spread / 5 // small enough for a slope, and far above float32's rounding
			in[i] += step
			net.Infer()
			in[i] = was
			for k, a := range net.Action() {
				if slope := float64((a - base[k]) / step); !math.IsNaN(slope) && !math.IsInf(slope, 0) {
					r.slope[i][k] += slope / float64(probes)
					r.strength[i] += slope * slope / float64(probes*outputs)
				}
			}
		}
	}
	for i, square := range r.strength {
		r.strength[i] = math.Sqrt(square) + tiny
	}
	return r
}

// tiny keeps a ratio or a logarithm finite, for an input that does nothing.
const tiny = 1e-12

func (r *response) readNormaliser(p *policy.Policy, width int) {
	if p == nil {
		return
	}
	for i := range p.Model(0).Inputs() {
		mean, std, ok := p.Model(0).Normalizer(i)
		// One that was exported before it had seen any data holds zeros and ones, and says nothing.
		if ok && len(mean) == width && rms(widen(mean)) > 0 {
			r.mean, r.std = mean, std
		}
	}
}

// usual is how the probes of an input are spread. They keep a little within training's own spread.
func (r *response) usual(input int) (middle, spread float32) {
	if r.mean == nil {
		return 0, usualSpread
	}
	return r.mean[input], 0.7 * r.std[input]
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func rms(values []float64) float64 { return math.Sqrt(dot(values, values) / float64(len(values))) }

func cosine(a, b []float64) float64 { return dot(a, b) / (math.Sqrt(dot(a, a)*dot(b, b)) + tiny) }
