package diagnose

import (
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/sim/flaw"
)

// measured puts the findings, and the command delay however short, in the simulator's terms.
// beyond says which of them the simulator has no setting for.
func (e *examination) measured(findings []*finding) (set flaw.Set, beyond []Unjudged) {
	milliseconds := func(s float64) time.Duration { return time.Duration(math.Round(s*1000)) * time.Millisecond }
	if e.couldJudge(CommandDelay) && e.known.delay < minCommandDelay {
		set.CommandDelay = milliseconds(e.known.delay)
	}
	for _, f := range findings {
		size := rounded(f.size, 3)
		switch f.kind {
		case CommandDelay:
			set.CommandDelay = milliseconds(f.size)
		case IMUDelay:
			set.IMUDelay = milliseconds(f.size)
		case Gain:
			e.put(&set.Gain, f.joint, size)
			if f.scalesKd() {
				e.put(&set.KdGain, f.joint, size)
			}
		case WeakMotor:
			e.put(&set.WeakMotor, f.joint, max(size, deadMotor))
		case JointFriction:
			e.put(&set.JointFriction, f.joint, size)
		case JointSign, JointOffset:
			e.putWiring(&set, f.joint, f.flaws.joints[f.joint].wiring)
		case JointsSwapped:
			for _, p := range f.pairs {
				set.JointsSwapped = append(set.JointsSwapped, [2]string{e.joints[p[0]].Name, e.joints[p[1]].Name})
				e.putWiring(&set, p[0], f.flaws.joints[p[0]].wiring)
				e.putWiring(&set, p[1], f.flaws.joints[p[1]].wiring)
			}
		case IMUMounting:
			for i, angle := range f.flaws.imu.mounting.Array() {
				set.IMUMounting[i] = float64(degrees(angle))
			}
		case GyroScale:
			if size < 0 {
				beyond = append(beyond, Unjudged{Reason: "the simulator cannot reverse its gyro"})
				continue
			}
			set.GyroScale = min(max(size, 0.001), 1000) // the simulator's range
		case Payload:
			if size < 0 {
				beyond = append(beyond, Unjudged{Reason: "the simulator cannot take mass away; lower it in the URDF"})
				continue
			}
			set.Payload = size
			set.PayloadOffset[0] = hundredths(f.flaws.payloadAhead)
		case Slippery:
			set.FloorFriction = max(hundredths(f.size), 0.01)
		}
	}
	return set, beyond
}

// deadMotor, in N·m, stands for no torque at all, since robot.yaml takes no limit of zero.
const deadMotor = 0.01

func hundredths(v float64) float64 { return rounded(math.Round(v*100)/100, 6) }

// put sets one joint's value, or every joint's.
func (m *model) put(values *flaw.PerJoint, joint int, value float64) {
	if *values == nil {
		*values = flaw.PerJoint{}
	}
	for j, described := range m.joints {
		if joint == everyJoint || joint == j {
			(*values)[described.Name] = value
		}
	}
}

// putWiring turns a wiring round: the simulator mirrors the true angle about rest, and then adds the offset.
func (m *model) putWiring(set *flaw.Set, joint int, w wiring) {
	if w.sign < 0 {
		m.put(&set.JointSign, joint, -1)
	}
	if offset := hundredths(-w.sign*w.shift - (1-w.sign)*float64(m.joints[joint].Rest)); offset != 0 {
		m.put(&set.JointOffset, joint, offset)
	}
}
