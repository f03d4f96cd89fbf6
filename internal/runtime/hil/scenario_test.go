package hil

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
)

func TestMistakesAreNamed(t *testing.T) {
	const ok = "{fell: false}"
	for text, want := range map[string]string{
		"duration_s: 1":                              "no format number",
		"format: 2":                                  "newer than this Trot",
		"format: 1\nexpect: [" + ok + "]":            "duration_s: this is required",
		"format: 1\nrobot: nowhere.yaml":             "s.yaml:2:8: robot: ",
		"format: 1\npolicy: nowhere":                 "s.yaml:2:9: policy: ",
		"format: 1\nrefused: true":                   "give some words",
		"format: 1\nrefused: x\nduration_s: 1":       "cannot go with `refused`",
		scenario("", ok) + "safety: {max_tilt_r: 1}": `did you mean "max_tilt_rad"`,
		scenario("", ok) + "seed: 1.5":               "a whole number",

		scenario("", ""):                                          "expects nothing",
		scenario("", "{from_s: 0.5}"):                             "expects nothing",
		scenario("", "{count: {}}"):                               "expects nothing",
		scenario("", "{count: {late: {}}}"):                       "expects nothing",
		scenario("", "{mode: }"):                                  "required",
		scenario("", "{mode: dampin}"):                            `did you mean "damping"`,
		scenario("", "{fault: observation_outlie}"):               `did you mean "observation_outlier"`,
		scenario("", "{from_s: 1, fell: false}"):                  "covers no time",
		scenario("", "{to_s: 2, fell: false}"):                    "from 0 to 1",
		scenario("", "{from_s: 0.5, within_s: 0.6, fell: false}"): "past the end",
		scenario("", "{within_s: 0.5, speed: {vx: 0}}"):           "cannot go with `within_s`",
		scenario("", "{max_tilt_rad: .nan}"):                      "finite",
		scenario("", "{speed: {vx: [1, 0]}}"):                     "backwards",

		scenario("{at_s: 1, do: sit}", ok):                                 "would never happen",
		scenario("{at_s: 0.5}", ok):                                        "needs one of",
		scenario("{do: sit, command: [0, 0, 0]}", ok):                      `unknown key "do"`,
		scenario("{command: [0, 0]}", ok):                                  "a list of 3",
		scenario("{command: [0, 0, 0], for_s: 1}", ok):                     "source: socket",
		scenario("{inject: unplugg}", ok):                                  `did you mean "unplug"`,
		scenario("{inject: unplug, rate: 0.5}", ok):                        `unknown key "rate"`,
		scenario("{inject: drop, rate: 20}", ok):                           "above 0, up to 1",
		scenario("{inject: drop, rate: 0}", ok):                            "above 0, up to 1",
		scenario("{inject: delay}", ok):                                    "delay_s: this is required",
		scenario("{inject: stall, every_s: 0.1}", ok):                      "needs a `for_s`",
		scenario("{inject: jam, joint: FR_calf}", ok):                      `did you mean "FR_calf_joint"`,
		scenario("{inject: nan_sensor, sensor: gyro, joint: FR_*}", ok):    "belongs to no joint",
		scenario("{inject: push, velocity_m_s: [1e30, 0, 0]}", ok):         "at most 20",
		scenario(strings.Repeat("{do: sit},", maxEntries)+"{do: sit}", ok): "the limit is 256",
	} {
		if _, err := tryParse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestFoldersStandForTheirScenarios(t *testing.T) {
	dir, plain := t.TempDir(), scenario("", "{fell: false}")
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("parts/rex.yaml", "format: 1\nbase: demo\nname: rex")
	write("parts/policy.yaml", "format: 1\nnetworks: []")
	if _, err := LoadAll([]string{dir}, Defaults{}); err == nil || !strings.Contains(err.Error(), "holds no scenario") {
		t.Errorf("got %v", err)
	}
	write("a.yaml", plain)
	write("deep/b.YML", plain+"robot: ../parts/rex.yaml")
	write("notes.txt", "")
	write("._a.yaml", "\x00")
	write(".git/c.yaml", "")
	scenarios, err := LoadAll([]string{dir}, Defaults{Robot: "go2"})
	if err != nil {
		t.Fatal(err)
	}
	var robots []string
	for _, s := range scenarios {
		robots = append(robots, s.robot.Name)
	}
	if !slices.Equal(robots, []string{"go2", "rex"}) {
		t.Errorf("found scenarios for %q", robots)
	}

	write("broken.yaml", "expect: [")
	write("misspelt.yaml", plain+"joints: []")
	_, err = LoadAll([]string{dir}, Defaults{})
	if err == nil || !strings.Contains(err.Error(), "broken.yaml") || !strings.Contains(err.Error(), "misspelt.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestTheManualHasEveryWord(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "hil.md"))
	if err != nil {
		t.Fatal(err)
	}
	words := slices.Concat(checkKeys, timingKeys, sensorNames)
	for _, k := range kinds {
		words = append(append(words, k.name), k.keys...)
	}
	for _, word := range words {
		if !strings.Contains(string(manual), "`"+word+"`") {
			t.Errorf("docs/hil.md lacks %s", word)
		}
	}
}

func FuzzScenario(f *testing.F) {
	sample, err := os.ReadFile("testdata/format1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	text, _ := randomScenario(1, bridged)
	f.Add(text)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, `/\`) {
			t.Skip("it could name any file on this machine")
		}
		s, err := tryParse(text)
		if err != nil || s.refusal != "" {
			return
		}
		if len(s.checks) == 0 {
			t.Error("a scenario with no expectation was accepted")
		}
		for _, c := range s.checks {
			c.judge(&trace{make([]tick, 2), make([]truth, 2)})
		}
	})
}
