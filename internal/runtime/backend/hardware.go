package backend

import (
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/yamlfile"
)

// Hardware is how a robot is wired. With no section in its file, it is a bridge with every default.
type Hardware struct {
	Backend Backend
	// Stated reports that the file has the section.
	Stated bool
	// Driver names what drives the motors, for messages.
	Driver string
	// Motors are in the order of the joints.
	Motors []Motor
	// Mounting is the IMU's.
	Mounting bus.Mounting
}

// Read takes the `hardware` section of a robot.yaml, whose file then holds any mistake.
func Read(n *yamlfile.Node, joints []string) Hardware {
	n.Keys(append(words(backends), "motors", "imu", "emergency_stop")...)
	chosen := chooseBackend(n)
	h := Hardware{Stated: n.Present(), Driver: chosen.driver}
	h.Backend, h.Motors = chosen.read(n, joints)
	if mounting := n.Get("imu").Get("mounting_deg"); mounting.Present() {
		h.Mounting = readMounting(mounting)
	}
	return h
}

// chooseBackend finds the one back end whose key the section has. With none, it is a bridge.
func chooseBackend(n *yamlfile.Node) backendRow {
	stated := slices.DeleteFunc(slices.Clone(backends), func(r backendRow) bool { return !n.Get(r.key).Present() })
	if len(stated) == 0 {
		return backends[slices.Index(words(backends), bridgeKey)]
	}
	last := stated[len(stated)-1]
	if len(stated) > 1 {
		n.Get(stated[0].key).Fail("this cannot go with `%s`: either %s drives the motors, or %s does",
			last.key, last.driver, stated[0].driver)
	}
	return last
}

// readMounting takes roll, pitch and yaw about the body's fixed axes, as a URDF does.
func readMounting(n *yamlfile.Node) bus.Mounting {
	var angles [3]float32
	for i, degrees := range n.Floats(3) {
		if math.Abs(degrees) > 360 {
			n.Fail("%g is over a turn; expected roll, pitch and yaw in degrees", degrees)
		}
		angles[i] = float32(degrees * math.Pi / 180)
	}
	return bus.Quaternion(angles)
}

func optionalText(n *yamlfile.Node) string {
	if !n.Present() {
		return ""
	}
	return n.Text()
}

// Advice is what to do about the faults that `trot doctor` may find.
func (h *Hardware) Advice() Advice { return h.Backend.advice() }

// HasStop reports whether the robot has an emergency-stop circuit.
func (h *Hardware) HasStop() bool { return h.Advice().NoStop == "" }

// usualPeriod is that of most policies, which run at 50 Hz.
const usualPeriod = 20 * time.Millisecond

// IdlePeriod is how often to talk to the robot when no policy says: usualPeriod, or as its motors' timeouts need.
func (h *Hardware) IdlePeriod() time.Duration { return h.Backend.idlePeriod(usualPeriod) }

// BehindBridge is what the bridge's firmware drives, as if the host did. It reports false if there is no bridge.
func (h *Hardware) BehindBridge() (Hardware, bool) {
	direct := h.Backend.behindBridge(h)
	if direct == nil {
		return Hardware{}, false
	}
	behind := *h
	behind.Backend = direct
	return behind, true
}
