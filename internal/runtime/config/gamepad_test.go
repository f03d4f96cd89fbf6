package config

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/yamlfile"
)

func TestGamepadSection(t *testing.T) {
	read := func(text string) (gamepad.Layout, error) {
		n, err := yamlfile.Parse("robot.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return readGamepad(n), n.Err()
	}
	l, err := read("{dead_zone: 0.25, sticks: {vx: {axis: right_y, reversed: true}, vy: none, yaw_rate: 0}, " +
		"buttons: {stop: [home, 0x2C0], walk: east, next_policy: []}}")
	buttons := map[uint16]gamepad.Action{
		0x13C: gamepad.Stop, 0x2C0: gamepad.Stop, 0x131: gamepad.Walk,
		0x220: gamepad.Stand, 0x221: gamepad.Sit, 0x13B: gamepad.Clear,
	}
	sticks := [3]gamepad.Stick{{Axis: 4, Reversed: true}, {Off: true}, {}}
	if err != nil || l.DeadZone != 0.25 || l.Sticks != sticks || !maps.Equal(l.Buttons, buttons) {
		t.Errorf("%+v, %v", l, err)
	}
	if !l.YawChosen {
		t.Error("the axis for yaw counts as a default")
	}
	south := gamepad.Buttons["south"]
	l, err = read("buttons: {hold_to_walk: left_trigger}")
	if _, walks := l.Buttons[south]; err != nil || walks || l.Buttons[0x138] != gamepad.HoldToWalk {
		t.Errorf("with a button to hold: %+v, %v", l, err)
	}
	if l, err := read("buttons: {hold_to_walk: []}"); err != nil || l.Buttons[south] != gamepad.Walk {
		t.Errorf("with none: %+v, %v", l, err)
	}
	for text, want := range map[string]time.Duration{
		"dead_zone: 0.2": 3 * time.Second, "timeout_s: 1.5": 1500 * time.Millisecond, "timeout_s: none": 0,
	} {
		if l, err := read(text); err != nil || l.Timeout != want || l.YawChosen {
			t.Errorf("%s: %+v, %v", text, l, err)
		}
	}
	for text, want := range map[string]string{
		"timeout_s: 0":                        "0.5",
		"dead_zone: 1":                        "dead_zone",
		"sticks: {vx: left_x}":                "vx and vy are on the same axis",
		"sticks: {vx: 64}":                    "63",
		"buttons: {walk: soth}":               "south",
		"buttons: {stop: []}":                 "no button for stop",
		"buttons: {stand: south}":             "no button for walk",
		"buttons: {stand: north, sit: north}": "for stand already",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}
