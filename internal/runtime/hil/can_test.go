package hil

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

const cyberGear = "CyberGear, motor_timeout_s: 0.1}"

// canRobots are the examples, with the edits that put each motor on each carrier that suits it.
var canRobots = map[string][]string{
	"robstride on socketcan":     {"robstride"},
	"robstride on slcan":         {"robstride", "socketcan", "slcan"},
	"robstride on robstride_usb": {"robstride", "socketcan", "robstride_usb"},
	"cybergear on socketcan":     {"robstride", "RS02}", cyberGear},
	"cybergear on slcan":         {"robstride", "RS02}", cyberGear, "socketcan", "slcan"},
	"cybergear on robstride_usb": {"robstride", "RS02}", cyberGear, "socketcan", "robstride_usb"},
	"moteus on socketcan":        {"moteus"},
	"moteus on slcan":            {"moteus", "socketcan", "slcan"},
	"moteus on fdcanusb":         {"moteus", "socketcan", "fdcanusb"},
	"damiao on socketcan":        {"mit-can", "port: /dev/ttyACM", "carrier: socketcan\n      port: can"},
	"damiao on damiao_usb":       {"mit-can", "dialect: damiao", "dialect: damiao\n      carrier: damiao_usb"},
}

// The fault lasts longer than the motors' timeouts, and the robot must stay safe when the bus is back.
const walkThenFault = `format: 1
robot: robot.yaml
duration_s: 3.8
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 3, for_s: 0.4, inject: %s}
expect:
  - {to_s: 3, mode: policy, fell: false, safe: false, count: {link_errors: 0}}
  - {from_s: 1.5, to_s: 3, speed: {vx: [0.3, 0.5]}}
  - {from_s: 3, within_s: 0.08, to_s: 3.8, fault: motor_error, message: %s, armed: false}
  - {from_s: 3, within_s: 0.11, to_s: 3.8, safe: true}
`

func TestEveryCANMotorWalksAndFailsSafeOnEveryCarrier(t *testing.T) {
	if !*everyScenario {
		t.Skip("run `make backends`")
	}
	for name, edits := range canRobots {
		dir := t.TempDir()
		example := must.Get(os.ReadFile(filepath.Join(testenv.Root(t), "examples", "robots", edits[0]+".yaml")))
		write := func(file, text string) string {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			return filepath.Join(dir, file)
		}
		write("robot.yaml", strings.NewReplacer(edits[1:]...).Replace(string(example)))
		for fault, message := range map[string]string{
			"silent_motor, joint: RL_calf_joint": "RL_calf_joint is silent",
			"bus_off, line: rear":                "bus-off",
			"stalled_queue, line: rear":          "stalled queue",
			"second_program, line: rear":         "second program",
		} {
			if (message == "bus-off" || message == "stalled queue") && !strings.HasSuffix(name, "socketcan") {
				message = "is silent"
			}
			t.Run(name+"/"+fault, func(t *testing.T) {
				s := must.Get(Load(write("scenario.yaml", fmt.Sprintf(walkThenFault, fault, message)), Defaults{}))
				expectResult(t, (&Runner{Target: Sim}).Run(s, s.Seed), Passed)
			})
		}
	}
}

func TestCANFaultsNeedACANBus(t *testing.T) {
	expectResult(t, simulate(t, scenario("{inject: bus_off}", "{fault: none}")), Skipped, "no CAN bus")
}
