package hil

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

var everyScenario = flag.Bool("every-scenario", false,
	"TestEveryBackEnd plays all examples, not only those on the link")

// onTheLink are the examples in which back ends differ most.
var onTheLink = []string{"link-back", "watchdog"}

// noBattery are skipped where no voltage is read.
const noBattery = "battery-limit battery-warning "

// backEnds have the demo's body, with the examples that each must skip. All others must pass.
var backEnds = map[string]string{
	"hil/parts/on-unitree-dds": "link-unplug",
	"hil/parts/on-go1":         "link-unplug motor-silent",
	"hil/parts/on-go1-old":     "link-unplug motor-silent",
	"hil/parts/on-a1":          noBattery + "link-unplug motor-silent",
	"hil/parts/on-lite3":       noBattery + "link-unplug motor-silent motor-error emergency-stop",
	"robots/dynamixel":         "emergency-stop",
	"robots/feetech":           "emergency-stop link-unplug watchdog",
	"robots/m8010":             noBattery + "emergency-stop link-unplug watchdog",
	"robots/robstride":         noBattery + "emergency-stop",
	"robots/moteus":            "emergency-stop",
	"robots/mit-can":           noBattery + "emergency-stop",
}

// examplesOn copies the examples, and gives their own robots this one's hardware. They would stay behind a bridge.
func examplesOn(t *testing.T, robot string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "hil"))); err != nil {
		t.Fatal(err)
	}
	_, hardware, _ := strings.Cut(string(must.Get(os.ReadFile(robot))), "\nhardware:")
	for _, part := range must.Get(filepath.Glob(filepath.Join(dir, "parts", "*-robot.yaml"))) {
		text := string(must.Get(os.ReadFile(part))) + "hardware:" + hardware
		if err := os.WriteFile(part, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestEveryBackEnd(t *testing.T) {
	examples := filepath.Join(testenv.Root(t), "examples")
	for robot, skips := range backEnds {
		t.Run(filepath.Base(robot), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(examples, robot+".yaml")
			counts := map[Status]int{}
			for _, file := range must.Get(filepath.Glob(filepath.Join(examplesOn(t, path), "*.yaml"))) {
				name := strings.TrimSuffix(filepath.Base(file), ".yaml")
				if !*everyScenario && !slices.Contains(onTheLink, name) {
					continue
				}
				s := must.Get(Load(file, Defaults{Robot: path}))
				want := Passed
				if slices.Contains(strings.Fields(skips), name) {
					want = Skipped
				}
				r := (&Runner{Target: Sim}).Run(s, s.Seed)
				counts[r.Status]++
				if r.Status != want {
					t.Errorf("%s: got %s, want %s\n%s", name, r.Status, want, strings.Join(r.Reasons, "\n"))
				}
			}
			t.Log(counts)
		})
	}
}

func TestAnEntryMayBeForSomeBackEndsOnly(t *testing.T) {
	const hot = "{inject: hot_motor, temperature_c: 90, only: %s}"
	for only, want := range map[string]Status{"bridge": Failed, "[buses, bridge]": Failed, "[buses, network]": Passed} {
		expectResult(t, simulate(t, scenario(strings.Replace(hot, "%s", only, 1), "{fault: none}")), want)
		expectResult(t, simulate(t, scenario("", "{fault: none}, {mode: passive, only: "+only+"}")), want)
	}
	expectResult(t, simulate(t, scenario("", "{mode: passive, only: buses}")), Skipped, "other kinds of back end")
}

func TestAnUnmetNeedSkips(t *testing.T) {
	text := scenario("", "{fault: none}")
	expectResult(t, simulate(t, text+"needs: [watchdog, cable_watchdog, demo_robot, demo_policy]\n"), Passed)
	expectResult(t, simulate(t, text+"needs: [watchdog, demo_robot]\nrobot: go1\n"), Skipped, "demo robot's body")
	other := filepath.Join(testenv.Root(t), "examples", "hil", "parts", "lying-policy.yaml")
	expectResult(t, simulate(t, text+"needs: demo_policy\npolicy: "+other+"\n"), Skipped, "demo policy")
}

func TestMistakesInNeedsAndOnly(t *testing.T) {
	for text, want := range map[string]string{
		scenario("", "{fault: none}") + "needs: watchdgo\n": "watchdog",
		scenario("", "{fault: none, only: [bridge, bus]}"):  "buses",
		scenario("", "{fault: none, only: []}"):             "no robot",
		scenario("", "{mode: flying, only: buses}"):         "flying",
	} {
		if _, err := tryParse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, text)
		}
	}
}
