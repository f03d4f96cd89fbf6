package flaw

import (
	"reflect"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/yamlfile"
)

var joints = []string{"left_hip", "right_hip", "left: knee"}

const everything = `simulated_flaws:
  command_delay_s: 0.04
  imu_delay_s: 0.025
  gain: 0.5
  kd_gain: {"*_hip": 2}
  weak_motor_nm: {"left: knee": 8}
  full_torque_speed_rad_s: 13.5
  no_load_speed_rad_s: [30, 30, 20]
  joint_friction_nm: {left_hip: 1.5}
  backlash_rad: 0.02
  joint_sign: {right_hip: -1}
  joint_offset_rad: {left_hip: -0.2}
  joints_swapped: [left_hip, "left: knee"]
  imu_mounting_deg: [0, 10, 90]
  gyro_scale: 57.3
  noise: true
  payload_kg: 5
  payload_offset_m: [0.1, 0, 0.05]
  floor_friction: 0.1
`

func parse(onto Set, text string) (Set, error) {
	root, err := yamlfile.Parse("robot.yaml", []byte(text))
	if err != nil {
		return Set{}, err
	}
	set := onto.Read(root.Get(Section), joints)
	return set, root.Err()
}

func TestEveryFieldIsReadAndWritten(t *testing.T) {
	set, err := parse(Set{}, everything)
	if err != nil {
		t.Fatal(err)
	}
	for field, value := range reflect.ValueOf(set).Fields() {
		if value.IsZero() {
			t.Errorf("%s was not read", field.Name)
		}
	}
	again, err := parse(Set{}, set.YAML(joints))
	if err != nil || !reflect.DeepEqual(set, again) {
		t.Errorf("%s reads back as %+v, %v", set.YAML(joints), again, err)
	}
	if none := (Set{}); none.Any() || none.YAML(joints) != "" {
		t.Error("the zero value has flaws")
	}
}

func TestALaterSectionChangesOnlyWhatItStates(t *testing.T) {
	first, _ := parse(Set{}, "simulated_flaws: {gain: 0.5, payload_kg: 3, noise: 2}")
	second, err := parse(first, "simulated_flaws: {gain: {left_hip: 2}, noise: false}")
	want := Set{Gain: PerJoint{"left_hip": 2, "right_hip": 0.5, "left: knee": 0.5}, Payload: 3}
	if err != nil || !reflect.DeepEqual(second, want) || first.Gain["left_hip"] != 0.5 {
		t.Errorf("%+v became %+v, %v", first, second, err)
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"command_delay_s: 40":                  "from 0 to 0.5",
		"command_delay: 0.04":                  "command_delay_s",
		"gain: {left_hpi: 2}":                  `did you mean "left_hip"`,
		"gain: .nan":                           "finite",
		"payload_kg: -1":                       "from 0 to 1000",
		"noise: loud":                          "number",
		"joint_sign: {left_hip: 0}":            "expected 1 or -1",
		"imu_mounting_deg: 90":                 "a list of 3",
		"payload_offset_m: [10, 0, 0]":         "from -2 to 2",
		"full_torque_speed_rad_s: 10":          "needs a `no_load_speed_rad_s` above",
		"joints_swapped: [left_hip]":           "a pair of joints",
		"joints_swapped: [left_hip, left_hip]": "named twice",
		"joints_swapped: [left_hip, rite_hip]": `did you mean "right_hip"`,
	} {
		_, err := parse(Set{}, Section+":\n  "+text)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "robot.yaml:2:") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(everything)
	f.Fuzz(func(t *testing.T, text string) {
		set, err := parse(Set{}, text)
		if err != nil {
			return
		}
		again, err := parse(Set{}, set.YAML(joints)+"format: 1")
		if err != nil || again.YAML(joints) != set.YAML(joints) {
			t.Errorf("%s reads back as %s, %v", set.YAML(joints), again.YAML(joints), err)
		}
	})
}
