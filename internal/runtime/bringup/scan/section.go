package scan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/yamlfile"
)

// String says what is on the port, in a line.
func (f *Finding) String() string {
	d := f.Device
	switch {
	case f.Error != "":
		return safetext.Line("not scanned: " + f.Error)
	case d == nil:
		return safetext.Line(f.Path) + ": nothing answers"
	}
	text := safetext.Line(f.Path) + ": " + strings.TrimSpace(d.Type+" "+d.Dialect)
	if d.Carrier != "" {
		text += " through " + d.Carrier
	}
	if d.Baud != 0 {
		text += fmt.Sprintf(" at %d baud", d.Baud)
	}
	if d.Firmware != "" {
		text += ", firmware " + d.Firmware
	}
	for i, m := range d.Motors {
		if i == 0 {
			text += ", ids"
		}
		text += fmt.Sprint(" ", m.ID)
		if m.Model != "" && (i+1 == len(d.Motors) || d.Motors[i+1].Model != m.Model) {
			text += " (" + m.Model + ")"
		}
	}
	return text
}

// toFill marks what no device tells. A file does not load until each such line has been dealt with.
const toFill = "FILL IN"

const (
	noWatchdog = "# accept_no_watchdog: true # " + toFill + ": these motors keep their last command if the host hangs"
	noChecksum = "# accept_no_checksum: true # needed unless the adapter has native USB: its frames have no checksum"
)

// unknowns are the settings of each type of bus that its owner must give.
var unknowns = map[string][]string{
	"robstride": {
		"model: # " + toFill + ", such as RS02: the motors do not tell it, and a wrong one rescales every command",
	},
	"moteus": {"pid_position: {kp: , kd: } # " + toFill + " from the controllers' servo.pid_position"},
	"mit_can": {
		"ranges: {position_rad: , velocity_rad_s: , torque_nm: } # " + toFill + " from the motors' settings",
		"motor_timeout_s: # " + toFill + " from the motors' settings",
	},
	"feetech": {noWatchdog},
	"m8010":   {noWatchdog},
}

type writer struct{ strings.Builder }

func (w *writer) line(depth int, format string, args ...any) {
	fmt.Fprintf(w, strings.Repeat("  ", depth)+format+"\n", args...)
}

// Header starts a robot.yaml for a URDF.
func Header(urdf string, joints []string) string {
	var w writer
	w.line(0, "format: 1\nurdf: %s", yamlfile.Quote(urdf))
	w.line(0, "joints: # the URDF's order; import a policy that numbers a maker's joints with that maker's preset")
	for _, name := range joints {
		w.line(1, "- %s", yamlfile.Quote(name))
	}
	return w.String()
}

// Section is the `hardware` of a robot.yaml, or "" if nothing answered. Motors go to the joints in order, which
// `trot calibrate` then corrects. With no joints, it makes up names.
func Section(findings []Finding, joints []string) string {
	of := func(kind Kind) []Finding {
		other := func(f Finding) bool { return f.Device == nil || f.Device.Kind != kind }
		return slices.DeleteFunc(slices.Clone(findings), other)
	}
	buses, imus, bridges := of(Bus), of(IMU), of(Bridge)
	if len(buses)+len(imus)+len(bridges) == 0 {
		return ""
	}
	var w writer
	w.line(0, "hardware:")
	if len(buses) == 0 && len(bridges) > 0 {
		w.line(1, "# What is behind a bridge cannot be seen from here; docs/buses.md has the defaults.")
		w.line(1, "bridge: {port: %s, baud: %d}", yamlfile.Quote(bridges[0].Path), bridges[0].Device.Baud)
		return w.String()
	}
	names := busNames(buses)
	w.line(1, "buses:")
	for i, f := range buses {
		w.bus(names[i], f)
	}
	w.motors(buses, names, joints)
	w.imu(imus)
	return w.String()
}

// fitName matches a name that robot.yaml takes for a bus.
var fitName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,31}$`)

// busNames keeps the names of a folder's links, so that the same folder serves as --port.
func busNames(buses []Finding) (names []string) {
	for i, f := range buses {
		name := f.Port.Line
		if f.Port.CAN {
			name = f.Path
		}
		for n := i; !fitName.MatchString(name) || name == "imu" || slices.Contains(names, name); n++ {
			name = fmt.Sprint("bus", n)
		}
		names = append(names, name)
	}
	return names
}

func (w *writer) bus(name string, f Finding) {
	d := f.Device
	w.line(2, "%s:", yamlfile.Quote(name))
	w.line(3, "type: %s", d.Type)
	if d.Dialect != "" {
		w.line(3, "dialect: %s", d.Dialect)
	}
	if d.Carrier != "" {
		w.line(3, "carrier: %s", d.Carrier)
	}
	switch {
	case d.Carrier != can.SocketCAN.Name:
		w.line(3, "port: %s", yamlfile.Quote(f.Path))
		w.line(3, "baud: %d", d.Baud)
	case f.Port.CAN:
		w.line(3, "port: %s", yamlfile.Quote(f.Path))
	default:
		w.line(3, "# A simulated interface has no name, so give its folder as --port.")
	}
	for _, unknown := range unknowns[d.Type] {
		w.line(3, "%s", unknown)
	}
	if d.Carrier != "" && d.Carrier != can.SocketCAN.Name {
		w.line(3, "%s", noChecksum)
	}
}

func (w *writer) motors(buses []Finding, names, joints []string) {
	var places []string
	for i, f := range buses {
		for _, m := range f.Device.Motors {
			places = append(places, fmt.Sprintf("{bus: %s, id: %d}", yamlfile.Quote(names[i]), m.ID))
		}
	}
	if joints == nil {
		w.line(1, "motors: # %s your joints' names, in any order, or scan with --robot", toFill)
		for i, place := range places {
			w.line(2, "joint_%d: %s", i+1, place)
		}
		return
	}
	w.line(1, "motors: # in any order: `trot calibrate` finds which is which, and the directions and zeros")
	for i, joint := range joints {
		if i < len(places) {
			w.line(2, "%s: %s", yamlfile.Quote(joint), places[i])
		} else {
			w.line(2, "%s: # %s: no motor is left; check the cables, and that no two have one id",
				yamlfile.Quote(joint), toFill)
		}
	}
	for _, place := range places[min(len(joints), len(places)):] {
		w.line(2, "# No joint is left for %s.", place)
	}
}

func (w *writer) imu(imus []Finding) {
	if len(imus) == 0 {
		w.line(1, "imu: # %s, as in {type: bno085, bus: /dev/i2c-1}: I2C and SPI are not scanned", toFill)
		return
	}
	f := imus[0]
	baud := ""
	// Trot raises a slower rate by itself.
	if f.Device.Type == "witmotion" && f.Device.Baud > witmotion.Baud {
		baud = fmt.Sprint(", baud: ", f.Device.Baud)
	}
	w.line(1, "imu: {type: %s, port: %s%s}", f.Device.Type, yamlfile.Quote(f.Path), baud)
}
