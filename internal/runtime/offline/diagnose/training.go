package diagnose

// Range is one thing to randomise in training. It spans the robot as described and as measured, with a margin.
type Range struct {
	Name string  `json:"name"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	Unit string  `json:"unit"`
}

// margin widens what was measured. It is twice the usual error of an estimate.
const margin = 1.25

// ranges leaves out the flaws of wiring and mounting, which are to be mended and not learnt.
func (e *examination) ranges(findings []*finding) (list []Range) {
	cover := func(name, unit string, low, high float64) {
		low, high = rounded(low, 2), rounded(high, 2)
		for i := range list {
			if r := &list[i]; r.Name == name {
				r.Low, r.High = min(r.Low, low), max(r.High, high)
				return
			}
		}
		list = append(list, Range{name, low, high, unit})
	}
	// Any link's delay varies by a few ms.
	delay := func(name string, measured float64) { cover(name, "s", 0, margin*measured+0.005) }
	if e.couldJudge(CommandDelay) {
		delay("command_delay", e.known.delay)
	}
	for _, f := range findings {
		switch f.kind {
		case CommandDelay, IMUDelay:
			delay(string(f.kind), f.size)
		case Gain:
			cover("kp_factor", "", min(f.size, 1)/margin, max(f.size, 1)*margin)
			if f.scalesKd() {
				cover("kd_factor", "", min(f.size, 1)/margin, max(f.size, 1)*margin)
			}
		case WeakMotor:
			cover("torque_limit_factor", "", f.size/e.strongest(f.joint)/margin, 1)
		case JointFriction:
			cover("added_joint_friction", "N·m", 0, f.size*margin)
		case Payload:
			cover("added_mass", "kg", min(f.size, 0)*margin, max(f.size, 0)*margin)
		case Slippery:
			cover("floor_friction", "", f.size/margin, 1)
		}
	}
	return list
}
