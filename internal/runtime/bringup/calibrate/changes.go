package calibrate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// zeroError is less than a hand can pose. An old zero that is as near stays.
const zeroError = 0.01 // rad

// Change is one value of robot.yaml.
type Change struct {
	// Of is a joint's name, or "imu".
	Of  string `json:"of"`
	Key string `json:"key"`
	Old string `json:"old"`
	New string `json:"new"`
}

// setting is a value and its place in the file.
type setting struct {
	path, values []string
}

func (s setting) String() string {
	if len(s.values) == 1 {
		return s.values[0]
	}
	return "[" + strings.Join(s.values, ", ") + "]"
}

func number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 32) }

// settings lists all that calibration may change, in a fixed order.
func settings(robot *config.Robot, motors []backend.Motor, mounting [3]float64) (all []setting) {
	for i, m := range motors {
		values := []string{busName(&robot.Hardware, m), strconv.Itoa(m.ID), number(direction(m)), number(float64(m.Zero))}
		for k, key := range []string{"bus", "id", "direction", "zero_rad"} {
			all = append(all, setting{[]string{"hardware", "motors", robot.Joints[i].Name, key}, values[k : k+1]})
		}
	}
	return append(all, setting{[]string{"hardware", "imu", "mounting_deg"}, []string{number(mounting[0]), number(mounting[1]), number(mounting[2])}})
}

func stated(robot *config.Robot) []setting {
	return settings(robot, robot.Hardware.Motors, degrees(quat(robot.Hardware.Mounting).Mat()))
}

func busName(h *backend.Hardware, m backend.Motor) string {
	if names := h.BusNames(); names != nil {
		return yamlfile.Quote(names[m.Bus])
	}
	return strconv.Itoa(m.Bus)
}

// wanted is what the findings make of a file. Gears and ranges may go by the
// bus, so the zeros are right only once the file has each joint's own.
func (f *Findings) wanted(file *config.Robot) []setting {
	old, h := &f.robot.Hardware, &file.Hardware
	motors := slices.Clone(h.Motors)
	for i := range motors {
		if f.only != everyJoint && f.only != i {
			continue
		}
		m, found := &motors[i], old.Motors[f.motor[i]]
		shaft := f.posed.raw[f.motor[i]] * float64(found.Gear) * h.Traits(*m).Scale / old.Traits(found).Scale
		m.Bus, m.ID, m.Reversed = found.Bus, found.ID, f.sign[i] < 0
		zero, was := shaft/float64(m.Gear)-f.sign[i]*f.angles[i], float64(found.Zero)
		off := zero - was
		// Such a motor forgets its whole turns, so every turn's zero is as good.
		if turn := rotorTurn(*m); old.Traits(found).LosesTurns {
			zero, off = zero-turn*math.Floor(zero/turn), math.Remainder(off, turn)
		}
		m.Zero = float32(round(zero, 1e4))
		if math.Abs(off) < zeroError {
			m.Zero = found.Zero
		}
	}
	if f.only != everyJoint {
		return settings(f.robot, motors, degrees(quat(h.Mounting).Mat()))
	}
	return settings(f.robot, motors, mountingAngles(f.forward, f.posed.up, old.Mounting))
}

// changes lists how the findings differ from the file that they were made with.
func (f *Findings) changes(wanted []setting) []Change {
	changes := []Change{}
	for i, was := range stated(f.robot) {
		if now, end := wanted[i], len(was.path)-1; !agree(now, was) {
			changes = append(changes, Change{was.path[end-1], was.path[end], was.String(), now.String()})
		}
	}
	return changes
}

// agree takes two mountings for one if they turn alike: near a pitch of 90°, quite different angles do.
func agree(a, b setting) bool {
	if len(a.values) == 1 {
		return a.String() == b.String()
	}
	turn := func(s setting) geom.Mat {
		var angles [3]float64
		for i, v := range s.values {
			angles[i], _ = strconv.ParseFloat(v, 64) // number wrote it
		}
		return geom.RollPitchYaw(geom.V(angles).Scale(degree))
	}
	m, n := turn(a), turn(b)
	return max(m.X.Sub(n.X).Norm(), m.Z.Sub(n.Z).Norm()) < 0.25*degree
}
