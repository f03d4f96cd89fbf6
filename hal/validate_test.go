package hal

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func unicycle() *Description {
	return &Description{
		Joints: []Joint{{Name: "axle", Min: -NoLimit, Max: NoLimit, Unbounded: true,
			MaxTorque: 1, MaxVelocity: 1, StandKp: 1, StandKd: 1, DampKd: 1}},
		Bodies: []Body{{Parent: -1, Joint: -1}, {Axis: [3]float64{0, 1, 0}}},
		Feet:   []Foot{{Name: "tyre", Body: 1, Wheel: true, Sphere: Sphere{Radius: 0.1}}},
	}
}

func TestWheelSurvivesJSON(t *testing.T) {
	text, err := json.Marshal(unicycle())
	if err != nil {
		t.Fatal(err)
	}
	var back Description
	if err := json.Unmarshal(text, &back); err != nil {
		t.Fatal(err)
	}
	if err := back.Validate(); err != nil || !reflect.DeepEqual(&back, unicycle()) {
		t.Errorf("read back %+v, %v", back, err)
	}
}

func TestBadWheels(t *testing.T) {
	for want, spoil := range map[string]func(*Description){
		"it is unbounded, but has limits": func(d *Description) { d.Joints[0].Max = 3 },
		"needs a radius":                  func(d *Description) { d.Feet[0].Sphere.Radius = 0 },
		"an unbounded joint":              func(d *Description) { d.Joints[0].Unbounded = false },
	} {
		d := unicycle()
		spoil(d)
		if err := d.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
