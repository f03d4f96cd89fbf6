package diagnose

import (
	"fmt"
	"math"
	"strings"

	"github.com/trotrt/trot/internal/safetext"
)

// Cause is one way in which the robot differs from its description.
type Cause struct {
	Kind Kind `json:"kind"`
	// Joint is nil for a flaw that every joint has, or that is not a joint's. OtherJoint is the one it is swapped with.
	Joint      *string `json:"joint"`
	OtherJoint *string `json:"other_joint,omitempty"`
	// Estimate is the flaw's size in Unit, which is "" for a factor. It is nil for a flaw with no size.
	Estimate *float64 `json:"estimate"`
	Unit     string   `json:"unit"`
	// Message says what is wrong, and gives the evidence.
	Message string `json:"message"`
	// Fix says what to do. RobotYAML has the lines for that, if there are any.
	Fix       string   `json:"fix"`
	RobotYAML []string `json:"robot_yaml,omitempty"`
	// From and To are the start of the first excerpt that shows it, and the end of the last, in s since the first tick.
	From  float64 `json:"from_s"`
	To    float64 `json:"to_s"`
	Plots []Plot  `json:"plots"`
}

var units = map[Kind]string{
	CommandDelay: "s", IMUDelay: "s", WeakMotor: "N·m", JointOffset: "rad", IMUMounting: "rad", JointFriction: "N·m",
	Payload: "kg",
}

func (m *model) cause(f *finding) Cause {
	c := Cause{Kind: f.kind, Unit: units[f.kind], Message: m.claim(f) + ": " + f.evidence + ".", Plots: f.plots}
	if f.rival != nil {
		c.Message += " This fits about as well: " + m.claim(f.rival) + "."
	}
	if f.joint != everyJoint {
		c.Joint = new(m.joints[f.joint].Name)
	}
	switch f.kind {
	case JointSign:
	case JointsSwapped:
		c.OtherJoint = new(m.joints[f.pairs[0][1]].Name)
	case IMUMounting:
		c.Estimate = new(rounded(turnOf(f.flaws.imu.mounting), 3))
	default:
		c.Estimate = new(rounded(f.size, 3))
	}
	return c
}

func (m *model) name(joint int) string {
	if joint == everyJoint {
		return "Every joint"
	}
	return safetext.Line(m.joints[joint].Name)
}

// degrees gives whole ones, over -180 and up to 180.
func degrees(angle float64) int {
	d := int(math.Round(angle * degreesPerRadian))
	if d == -180 {
		return 180
	}
	return d
}

// claim says what is wrong.
func (m *model) claim(f *finding) string {
	joint, size := m.name(f.joint), figure(math.Abs(f.size))
	way := func(more, less string) string {
		if f.size < 0 {
			return less
		}
		return more
	}
	switch f.kind {
	case CommandDelay:
		return fmt.Sprintf("Commands act %.0f ms after the state that they answer", f.size*1000)
	case IMUDelay:
		return fmt.Sprintf("The IMU's readings are %.0f ms older than the joints'", f.size*1000)
	case Gain:
		if f.scalesKd() {
			return fmt.Sprintf("%s has %s times the kp and kd that it is sent", joint, size)
		}
		return fmt.Sprintf("%s has %s times the kp that it is sent", joint, size)
	case WeakMotor:
		return fmt.Sprintf("%s gives no more than %s N·m, of the %.3g described", joint, size, m.strongest(f.joint))
	case JointSign:
		return joint + " turns the wrong way"
	case JointOffset:
		return fmt.Sprintf("%s reads %s rad %s than its true angle", joint, size, way("more", "less"))
	case JointsSwapped:
		var pairs []string
		for _, p := range f.pairs {
			pairs = append(pairs, m.name(p[0])+" is swapped with "+m.name(p[1]))
		}
		return strings.Join(pairs, ", ")
	case IMUMounting:
		turn := f.flaws.imu.mounting
		return fmt.Sprintf("The IMU is turned from its stated mounting by %d° of roll, %d° of pitch and %d° of yaw",
			degrees(turn.X), degrees(turn.Y), degrees(turn.Z))
	case GyroScale:
		return fmt.Sprintf("The gyro reads %s times the true rate", figure(f.size))
	case JointFriction:
		return fmt.Sprintf("%s has %s N·m more friction than described", joint, size)
	case Payload:
		return fmt.Sprintf("The robot is %s kg %s than the %.3g described", size, way("heavier", "lighter"), m.mass)
	case Slippery:
		return fmt.Sprintf("The floor is slippery, with a friction coefficient of about %.2f", f.size)
	}
	panic("no words for " + f.kind)
}
