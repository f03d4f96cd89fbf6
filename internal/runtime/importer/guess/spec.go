package guess

import (
	"slices"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/onnxwrite"
)

// spec is a candidate as a policy, but for its networks.
func (sp *space) spec(c candidate) policy.Spec {
	joints := sp.orders[c[orderSetting]].joints
	s := policy.Spec{
		RateHz: sp.value(c, rate), Joints: sp.names(joints), DefaultPose: sp.defaultPose(c),
		Commands: policy.VelocityCommands(),
	}
	a := &s.Action
	a.TorqueBeyondRange = sp.value(c, clamped) == 0
	for i, joint := range joints {
		role := sp.parts[joint].role
		stiffness, damping := sp.gains(c, i, role)
		scale := sp.value(c, actionScale)
		control := policy.PositionControl
		if role == hip {
			scale *= sp.value(c, hipShare)
		}
		switch {
		case role == wheel:
			scale = sp.value(c, wheelScale)
			control = policy.SpeedControl
		case sp.value(c, torque) == 1:
			// The torque that the same action would ask of a PD law at rest.
			scale = scale * float64(stiffness)
			control = policy.TorqueControl
			stiffness, damping = 0, 0
			if sp.given.Kd != nil {
				damping = sp.given.Kd[i%len(sp.given.Kd)]
			}
		}
		s.Kp = append(s.Kp, stiffness)
		s.Kd = append(s.Kd, damping)
		a.Scale = append(a.Scale, rounded(scale))
		a.Control = append(a.Control, control)
	}
	if inertia := sp.value(c, armature); inertia != 0 {
		s.Armature = slices.Repeat([]float32{float32(inertia)}, len(joints))
	}
	l := sp.layout(c)
	o := policy.Observation{Name: "obs"}
	if l.frames > 1 {
		// A walk hardly shows how the past is filled at the start, so that follows the framework's habit.
		o.History = policy.History{Frames: l.frames, ByTerm: l.byTerm, NewestFirst: l.newestFirst, FillFirst: l.byTerm}
	}
	for _, t := range l.terms {
		o.Terms = append(o.Terms, sp.term(c, t))
	}
	s.Observations = []policy.Observation{o}
	return s
}

// gains are those of the policy's i-th joint.
func (sp *space) gains(c candidate, i int, r role) (stiffness, damping float32) {
	p, d := sp.value(c, kp), sp.value(c, kd)
	if given := sp.given.Kp; given != nil {
		p = float64(given[i%len(given)])
	}
	if sp.option(c, kd).file == "" {
		d *= p
	}
	switch r {
	case calf:
		p *= sp.value(c, calfGains)
		d *= sp.value(c, calfGains)
	case wheel:
		p, d = 0, sp.value(c, wheelKd)
	}
	if given := sp.given.Kd; given != nil {
		d = float64(given[i%len(given)])
	}
	return rounded(p), rounded(d)
}

func (sp *space) term(c candidate, t term) policy.Term {
	scaled := func(kind policy.Kind, s setting) policy.Term {
		return policy.Term{Kind: kind, Scale: []float32{float32(sp.value(c, s))}}
	}
	switch t {
	case linear:
		return scaled(policy.LinearVelocity, linearScale)
	case gyro:
		return scaled(policy.AngularVelocity, gyroScale)
	case speeds:
		return scaled(policy.JointVelocity, speedScale)
	case command:
		o := sp.option(c, commandScale)
		planar := float32(o.value)
		return policy.Term{Kind: policy.CommandTerm, Scale: []float32{planar, planar, float32(o.yaw)}}
	case angles, legAngles:
		return sp.anglesTerm(c, t)
	case action:
		return policy.Term{Kind: policy.LastAction}
	case olderAction:
		return policy.Term{Kind: policy.LastAction, Delay: 1}
	case phase:
		return sp.phaseTerm(c)
	case euler:
		return policy.Term{Kind: policy.EulerAngles}
	case rollPitch:
		return policy.Term{Kind: policy.EulerAngles, Of: []string{"roll", "pitch"}}
	case unknown:
		return sp.constantTerm(sp.layout(c).places[unknown])
	case scan:
		return scanTerm(sp.value(c, scanKind) == 1)
	}
	return policy.Term{Kind: policy.Gravity}
}

// anglesTerm never shows a wheel's angle, which grows without bound.
func (sp *space) anglesTerm(c candidate, kind term) policy.Term {
	t := policy.Term{Kind: policy.JointPosition, Absolute: sp.value(c, absoluteAngles) == 1}
	for _, joint := range sp.orders[c[orderSetting]].joints {
		rolls := sp.parts[joint].role == wheel
		switch {
		case kind == angles && rolls:
			t.Scale = append(t.Scale, 0)
		case kind == angles:
			t.Scale = append(t.Scale, 1)
		case !rolls:
			t.Of = append(t.Of, sp.robot.Joints[joint].Name)
		}
	}
	return t
}

func (sp *space) phaseTerm(c candidate) policy.Term {
	t := policy.Term{Kind: policy.Phase, ZeroBelow: float32(sp.value(c, phaseRest))}
	t.Period = time.Duration(sp.value(c, phasePeriod) * float64(time.Second)).Round(time.Microsecond)
	if sp.value(c, phaseDirection) == 1 {
		t.Scale = []float32{-1, 1} // a cosine and then a sine make the same circle as this, a quarter turn apart
	}
	return t
}

// constantTerm holds the means of training, where a normaliser kept them.
func (sp *space) constantTerm(p *place) policy.Term {
	t := policy.Term{Kind: policy.Constant, Values: make([]float32, p.width)}
	for i := range t.Values {
		mean, _ := sp.evidence.usual(p.start + i)
		t.Values[i] = rounded(float64(mean))
	}
	return t
}

// scanTerm is legged_gym's stock scan or Isaac Lab's. A floor tells them apart by their scale alone.
func scanTerm(gym bool) policy.Term {
	t := policy.Term{Kind: policy.HeightScan, Clip: &policy.Range{-1, 1}, Grid: policy.Grid{Height: scanHeight}}
	t.External.MaxAge = 200 * time.Millisecond
	for x := -8; x <= 8; x++ {
		t.Grid.X = append(t.Grid.X, float32(x)/10)
	}
	for y := -5; y <= 5; y++ {
		t.Grid.Y = append(t.Grid.Y, float32(y)/10)
	}
	if gym {
		t.Scale = []float32{5}
		t.ClipFirst = true
		t.Grid.YFastest = true
		t.Grid.Cell = 0.1
	}
	return t
}

// policy makes a candidate into one whose pipeline does all but run the network. Loading that again for each of
// thousands would cost more than their walks.
func (sp *space) policy(c candidate) (*policy.Policy, error) {
	s := sp.spec(c)
	s.Networks = []policy.Network{{Name: "none", File: "none.onnx", Inputs: map[string][]policy.Source{"in": {"obs"}}}}
	s.Action.From = "none.out"
	return policy.New(s, fstest.MapFS{"none.onnx": {Data: sp.passThrough}})
}

// passThrough is an ONNX file that returns the first of its inputs.
func passThrough(inputs, outputs int) []byte {
	g := onnxwrite.New()
	first := g.Op("Slice", g.Input("in", 1, inputs), g.Ints(0), g.Ints(outputs), g.Ints(1))
	g.Output("out", first, 1, outputs)
	return g.Bytes()
}
