package kernel

import (
	"math"

	"github.com/trotrt/trot/internal/fmath"
)

// Kind is a function of one value.
type Kind uint8

// The kinds of activation.
const (
	Identity  Kind = iota
	Relu           // x if x > 0, else 0
	LeakyRelu      // x if x > 0, else Alpha x
	Elu            // x if x > 0, else Alpha (e^x - 1)
	Selu           // Gamma Elu(x)
	Tanh
	Sigmoid
	Swish // x Sigmoid(x)
	Exp
	Softplus
	Mish // x Tanh(Softplus(x))
	Erf
	Gelu        // x (1 + Erf(x/√2)) / 2
	GeluTanh    // Gelu's approximation by Tanh
	HardSigmoid // Alpha x + Gamma, rounded at each step and limited to [0, 1]
	HardSwish   // x HardSigmoid(x)
	kinds
)

// Activation is a Kind with its parameters, which have no defaults: the usual Elu has Alpha 1.
// The zero value is the identity.
type Activation struct {
	Kind         Kind
	Alpha, Gamma float32
}

// Apply sets dst[i] = a.At(src[i]).
func (a Activation) Apply(dst, src []float32) {
	src = src[:len(dst):len(src)]
	switch {
	case a.Kind == Identity:
		copy(dst, src)
	case vector:
		done := each(int(a.Kind), dst, src, src, src, a.Alpha, a.Gamma)
		if done < len(dst) {
			var rest [block]float32
			copy(rest[:], src[done:])
			eachBlock(int(a.Kind), block, &rest[0], &rest[0], nil, nil, a.Alpha, a.Gamma)
			copy(dst[done:], rest[:])
		}
	default:
		for i, x := range src {
			dst[i] = a.At(x)
		}
	}
}

// At is the activation of one value: the reference that the assembly repeats.
func (a Activation) At(x float32) float32 {
	switch a.Kind {
	case Relu:
		if x <= 0 {
			return 0
		}
	case LeakyRelu:
		if x <= 0 {
			return float32(a.Alpha * x)
		}
	case Elu:
		return elu(x, a.Alpha)
	case Selu:
		return float32(a.Gamma * elu(x, a.Alpha))
	case Tanh:
		return fmath.Tanh(x)
	case Sigmoid:
		return fmath.Sigmoid(x)
	case Swish:
		return float32(x * fmath.Sigmoid(x))
	case Exp:
		return fmath.Exp(x)
	case Softplus:
		return fmath.Softplus(x)
	case Mish:
		return float32(x * fmath.Tanh(fmath.Softplus(x)))
	case Erf:
		return fmath.Erf(x)
	case Gelu:
		return float32(x * 0.5 * (1 + fmath.Erf(x*(1/math.Sqrt2))))
	case GeluTanh:
		const c = math.Sqrt2 / math.SqrtPi
		return float32(x * 0.5 * (1 + fmath.Tanh(x*fmath.FMA(x*x, 0.044715*c, c))))
	case HardSigmoid:
		return a.hardSigmoid(x)
	case HardSwish:
		return float32(x * a.hardSigmoid(x))
	}
	return x
}

func (a Activation) hardSigmoid(x float32) float32 {
	return fmath.Clamp(float32(x*a.Alpha)+a.Gamma, 0, 1)
}

func elu(x, alpha float32) float32 {
	if x <= 0 {
		return float32(alpha * fmath.Expm1(x))
	}
	return x
}
