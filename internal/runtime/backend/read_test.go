package backend

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/imu/bno055"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/motor/mitcan"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/yamlfile"
)

const (
	directSample = `buses:
  can: {type: mit_can, port: A, dialect: damiao, motor_timeout_s: 0.05, ` +
		`ranges: {position_rad: 12.5, velocity_rad_s: 30, torque_nm: 10}}
  ttl: {type: dynamixel, port: B, gains: {p: 900, d: 0}}
motors:
  c: {bus: can, id: 2, ranges: {position_rad: 3, velocity_rad_s: 8, torque_nm: 28}}
  b: {bus: ttl, id: 1, direction: -1, zero_rad: 0.5, gear: 2}
  a: {bus: can, id: 1}
imu: {type: witmotion, port: C, mounting_deg: [0, 0, 90]}
emergency_stop: {gpio: GPIO17}
`
	bridgeSample = `bridge: {port: A, baud: 2000000, max_kp: 80}
motors: {a: {bus: 0, id: 0}, b: {bus: 2, id: 0, gear: 9}, c: {bus: 0, id: 14}}
imu: {mounting_deg: [180, 0, 0]}
`
)

func parseHardware(text string) (Hardware, error) {
	n, err := yamlfile.Parse("h", []byte(text))
	if err != nil {
		return Hardware{}, err
	}
	h := Read(n, []string{"a", "b", "c"})
	return h, n.Err()
}

func TestHardwareValues(t *testing.T) {
	direct, err := parseHardware(directSample)
	bridged, err2 := parseHardware(bridgeSample)
	other, err3 := parseHardware(strings.Replace(directSample, "witmotion, port: C", "bno055, bus: 1", 1))
	if err != nil || err2 != nil || err3 != nil {
		t.Fatal(err, err2, err3)
	}
	buses := direct.Backend.(*Direct).Buses
	behind, _ := bridged.BehindBridge()
	for _, c := range [][2]any{
		{motorsOn(1, direct.Motors), []bus.Motor{{Joint: 1, ID: 1, Reversed: true, Gear: 2, Zero: 0.5}}},
		{motorsOn(0, direct.Motors), []bus.Motor{{Joint: 0, ID: 1, Gear: 1}, {Joint: 2, ID: 2, Gear: 1}}},
		{buses[0].Protocol.(*mitCANBus).settings, mitcan.Settings{
			Dialect: mitcan.Damiao, Timeout: 50 * time.Millisecond,
			Ranges: []mitcan.Ranges{{Position: 12.5, Velocity: 30, Torque: 10}, {Position: 3, Velocity: 8, Torque: 28}},
		}},
		{buses[1].Protocol.(dynamixelBus).gains, servo.Gains{P: 900, I: -1}},
		{buses[1].Baud, 1_000_000},
		{direct.Backend.(*Direct).EmergencyStop, "GPIO17"},
		{math.Round(float64(direct.Mounting[3]) * 1000), 707.0},
		{other.Backend.(*Direct).IMU, chipIMU{&bno055.Model, &bno055.Silicon, "1", 0x28}},
		{other.Mounting, direct.Mounting},
		{direct.Traits(direct.Motors[2]), Traits{Scale: 3, IfSilent: canbus.IfSilent(can.Slcan)}},
		{direct.IdlePeriod(), 20 * time.Millisecond},
		{bridged.Backend, &Bridge{Port: "A", Baud: 2_000_000, MaxKp: 80}},
		{bridged.Motors[2], Motor{0, bus.Motor{Joint: 2, ID: 14, Gear: 6.33}}},
		{behind.BusNames(), []string{"bus0", "bus1", "bus2"}},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("got %+v, want %+v", c[0], c[1])
		}
	}
}

func TestHardwareMistakes(t *testing.T) {
	for sample, cases := range map[string][][3]string{
		directSample: {
			{"dynamixel, port: B, gains: {p: 900, d: 0}", "m8010", "accept_no_watchdog: true"},
			{"dynamixel, port: B, gains: {p: 900, d: 0}", "feetech, accept_no_watchdog: false",
				"keep their last command"},
			{"motor_timeout_s: 0.05, ", "", "state it as `motor_timeout_s`"},
			{"0.05", "50", "from 0.001 to 0.1"},
			{", ranges: {position_rad: 12.5, velocity_rad_s: 30, torque_nm: 10}", "",
				"buses.can.ranges: this is required"},
			{", torque_nm: 28", "", "motors.c.ranges.torque_nm: this is required"},
			{"dialect: damiao, ", "", "dialect: this is required"},
			{"type: dynamixel", "type: dynamixl", `did you mean "dynamixel"`},
			{"p: 900", "p: 0", "from 1 to 16383"},
			{"port: B", "port: A", `bus "can" has this port`},
			{"port: C", "port: B", `bus "ttl" has this port`},
			{"port: C", "baud: 9600", "expected one of [115200"},
			{"  ttl:", "  ../x:", "a bus's name"},
			{"  ttl:", "  imu:", "a bus's name"},
			{"bus: ttl, id: 1", "bus: can, id: 3", "no motor is on this bus"},
			{"bus: ttl, ", "", "motors.b.bus: this is required"},
			{"id: 2", "id: 1", "h:5:21: motors.c.id: a has id 1 on this bus already"},
			{"id: 2", "id: 16", "from 1 to 15"},
			{"direction: -1", "direction: 0", "expected 1 or -1"},
			{"zero_rad: 0.5", "zero_rad: 90", `found "90"`},
			{"gear: 2", "gear: .nan", "a finite number"},
			{"gear: 2", "ranges: {}", `unknown key "ranges"`},
			{"  a: {bus: can, id: 1}\n", "", "motors.a: this is required"},
			{"  a:", "  d:", `unknown key "d"`},
			{"imu: {type: witmotion, port: C, mounting_deg: [0, 0, 90]}", "", "imu: this is required"},
			{"[0, 0, 90]", "[1, 0, 0, 0]", "a list of 3"},
			{"{gpio: GPIO17}", "{}", "gpio: this is required"},
			{"buses:", "bridge: {}\nbuses:", "cannot go with `buses`"},
		},
		bridgeSample: {
			{"id: 14", "id: 15", "from 0 to 14"},
			{"bus: 2", "bus: front", "a finite number"},
			{"imu:", "emergency_stop: {gpio: X}\nimu:", "the bridge's own pin"},
			{"mounting_deg", "type", `unknown key "type"`},
		},
	} {
		for _, c := range cases {
			_, err := parseHardware(strings.Replace(sample, c[0], c[1], 1))
			if err == nil || !strings.Contains(err.Error(), c[2]) {
				t.Errorf("with %q for %q: got %v, want %q", c[1], c[0], err, c[2])
			}
		}
	}
}

func FuzzHardware(f *testing.F) {
	f.Add(directSample)
	f.Add(bridgeSample)
	f.Add(canSample)
	f.Fuzz(func(t *testing.T, text string) {
		h, err := parseHardware(text)
		if err == nil && (len(h.Motors) != 3 || h.Backend == nil) {
			t.Errorf("accepted %+v", h)
		}
	})
}
