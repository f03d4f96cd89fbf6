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

const (
	// zeroError, in rad, is less than a hand can pose. An old zero that is as near stays.
	zeroError = 0.01
	// zeroSteps rounds a new zero to four decimals, which is far finer than that.
	zeroSteps = 1e4
	// sameMounting covers the rounding of each of a mounting's angles to a tenth of a degree.
	sameMounting = 0.25 * degree
)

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
		add := func(key, value string) {
			path := []string{"hardware", "motors", robot.Joints[i].Name, key}
			all = append(all, setting{path: path, values: []string{value}})
		}
		add("bus", busName(&robot.Hardware, m))
		add("id", strconv.Itoa(m.ID))
		add("direction", number(direction(m)))
		add("zero_rad", number(float64(m.Zero)))
	}
	return append(all, setting{
		path:   []string{"hardware", "imu", "mounting_deg"},
		values: []string{number(mounting[0]), number(mounting[1]), number(mounting[2])},
	})
}

// stated lists the settings as a robot's file has them.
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
		m := &motors[i]
		found := old.Motors[f.motor[i]] // the motor that turned when this joint was moved
		shaft := f.posed.raw[f.motor[i]] * float64(found.Gear) * h.Traits(*m).Scale / old.Traits(found).Scale
		m.Bus, m.ID = found.Bus, found.ID
		m.Reversed = f.sign[i] < 0

		zero := shaft/float64(m.Gear) - f.sign[i]*f.angles[i]
		off := zero - float64(found.Zero)
		if old.Traits(found).LosesTurns {
			// Such a motor forgets its whole turns, so every turn's zero is as good.
			turn := rotorTurn(*m)
			zero -= turn * math.Floor(zero/turn)
			off = math.Remainder(off, turn)
		}
		m.Zero = float32(round(zero, zeroSteps))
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
		if now := wanted[i]; !agree(now, was) {
			end := len(was.path) - 1
			change := Change{Of: was.path[end-1], Key: was.path[end], Old: was.String(), New: now.String()}
			changes = append(changes, change)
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
	return max(m.X.Sub(n.X).Norm(), m.Z.Sub(n.Z).Norm()) < sameMounting
}
