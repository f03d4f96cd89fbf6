package backend

import (
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/yamlfile"
)

const canSample = `buses:
  x: {type: robstride, port: can0, model: RS03}
  y: {type: moteus, carrier: fdcanusb, port: /dev/ttyACM0, pid_position: {kp: 628.3, kd: 6.283}}
motors:
  a: {bus: x, id: 1}
  b: {bus: x, id: 2, model: rs01, ranges: {torque_nm: 12}}
  c: {bus: y, id: 9, gear: 2}
imu: {type: witmotion, port: C}
`

func TestCANValues(t *testing.T) {
	h := must.Get(parseHardware(canSample))
	if a, b := h.Motors[0].Reduction, h.Motors[1].Reduction; a != 1 || b != 7.75 {
		t.Errorf("the reductions are %g and %g", a, b)
	}
	for joint, want := range []Freedom{{Speed: 20, Torque: 60}, {Speed: 44, Torque: 12}, {}} {
		if got := h.Freedom(joint); got != want {
			t.Errorf("joint %d can do %+v, want %+v", joint, got, want)
		}
	}
	if most := h.Abilities(nil).Ceilings[2]; most.Kp < 399 || most.Kp > 401 || h.PositionOnly() != nil {
		t.Errorf("the moteus takes %+v, and joints %v only angles", most, h.PositionOnly())
	}
}

func TestCANMistakes(t *testing.T) {
	for _, c := range [][3]string{
		{", model: RS03", "", "x.model: this is required"},
		{"RS03", "RS3", `did you mean "RS03"`},
		{"RS03", "CyberGear", "set a timeout in each CyberGear"},
		{"RS03", "EL05", "x.reduction: this is required"},
		{"port: can0", "port: /dev/ttyUSB0", "set `carrier` to one of slcan, robstride_usb"},
		{"port: can0", "port: can0, baud: 1000000", "has no baud rate"},
		{"port: can0", "carrier: damiao_usb", "cannot carry the 29-bit identifiers"},
		{"fdcanusb", "robstride_usb", "use one of socketcan, slcan, fdcanusb"},
		{"fdcanusb", "fdcan_usb", `did you mean "fdcanusb"`},
		{", pid_position: {kp: 628.3, kd: 6.283}", "", "pid_position: this is required"},
		{"kd: 6.283", "kd: 0", "from 0.001"},
		{"id: 2", "id: 128", "from 0 to 127"},
		{"id: 9", "id: 0", "from 1 to 126"},
	} {
		_, err := parseHardware(strings.Replace(canSample, c[0], c[1], 1))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q for %q: got %v, want %q", c[1], c[0], err, c[2])
		}
	}
}

func TestEveryCANProtocolHasAFamily(t *testing.T) {
	for _, row := range protocols {
		n := must.Get(yamlfile.Parse("h", []byte("{}")))
		listed := slices.ContainsFunc(CANFamilies, func(f CANFamily) bool { return f.Type == row.name })
		if isCAN := row.read(n).facts().carrier != nil; isCAN != listed {
			t.Errorf("%s is CAN: %t; listed: %t", row.name, isCAN, listed)
		}
	}
}
