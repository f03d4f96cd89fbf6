package gamepad

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

// joystick has twelve buttons from 0x120, a hat, and its right stick on the axes 2 and 5.
func joystick() State {
	s := state()
	s.Has = [MaxButton + 1]bool{}
	for code := joystickButton; code < joystickButton+12; code++ {
		s.Has[code] = true
	}
	s.Axes[2], s.Axes[3], s.Axes[5] = s.Axes[3], Axis{}, s.Axes[3]
	return s
}

func playing(s State, events ...event) Device {
	return &fake{io.NopCloser(bytes.NewReader(encode(nativeRecord, events...))), []State{s}}
}

// notes is a Listener that passes on its notes, as well as what log does.
type notes struct{ log }

func (n notes) Note(text string) { n.log(text) }

func TestAPadWithNoStopIsRefused(t *testing.T) {
	hatless := joystick()
	hatless.Axes[hatX], hatless.Axes[hatY] = Axis{}, Axis{}
	for name, c := range map[string]struct {
		state   State
		stop    uint16 // beside the default ones
		refused bool
	}{
		"a gamepad":             {state(), 0x131, false},
		"a joystick":            {joystick(), 0x131, true},
		"a stop of its own":     {joystick(), 0x121, false},
		"a stop on its hat":     {joystick(), dpadLeft, false},
		"a stop on no such hat": {hatless, dpadLeft, true},
	} {
		layout := DefaultLayout()
		layout.Buttons[c.stop] = Stop
		stop, err := Follow(func() (Device, error) { return playing(c.state), nil }, layout, log(func(string) {}))
		if err == nil {
			stop()
		}
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "has 0x120, 0x121") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAPadWithNoStopIsRefusedOnceWhenPluggedInLater(t *testing.T) {
	tries, done := 0, make(chan bool)
	open := func() (Device, error) {
		tries++
		switch tries {
		case 2, 3:
			return playing(joystick(), axis("dpad_y", -1), end), nil
		case 4:
			close(done)
		}
		return nil, ErrAbsent
	}
	var heard []string
	stop, err := Follow(open, DefaultLayout(), notes{func(s string) { heard = append(heard, s) }})
	if err != nil {
		t.Fatal(err)
	}
	<-done
	stop()
	if len(heard) != 2 || !strings.Contains(heard[1], "no stop button") {
		t.Errorf("heard %q, want the wait and one refusal", heard)
	}
}

func TestYawFallsBackOnAxis2(t *testing.T) {
	triggers, unreported := joystick(), joystick()
	triggers.Axes[2].Value = 0
	// Until a pad's first report, Linux has all its axes at 0.
	unreported.Axes[0], unreported.Axes[2].Value = Axis{0, 0, 255}, 0
	turn := []event{axis("left_z", 128), axis("left_x", 128), end, axis("left_z", 0), axis("left_y", -32768), end}
	for name, c := range map[string]struct {
		state  State
		change func(*Layout)
		want   string
	}{
		"by default":              {joystick(), func(*Layout) {}, "[1.00 0.00 1.00]"},
		"before the first report": {unreported, func(*Layout) {}, "[1.00 0.00 1.00]"},
		"not on a trigger":        {triggers, func(*Layout) {}, "[1.00 0.00 0.00]"},
		"not against a choice":    {joystick(), func(l *Layout) { l.YawChosen = true }, "[1.00 0.00 0.00]"},
		"not on an axis in use":   {joystick(), func(l *Layout) { l.Sticks[1].Axis = 2 }, "[1.00 1.00 0.00]"},
	} {
		layout, got := DefaultLayout(), ""
		c.change(&layout)
		_ = listen(playing(c.state, turn...), nativeRecord, &layout, log(func(s string) { got += s }))
		if got != c.want || layout.Sticks[yaw].Axis != Axes["right_x"] {
			t.Errorf("%s: %s, want %s; the next pad would turn with axis %d",
				name, got, c.want, layout.Sticks[yaw].Axis)
		}
	}
}

func TestWhatAPadLacksIsSaid(t *testing.T) {
	s, layout, said := joystick(), DefaultLayout(), ""
	s.Axes[5] = Axis{}
	layout.Buttons[0x121] = Stop
	_ = listen(playing(s), nativeRecord, &layout, notes{func(s string) { said += s + "\n" }})
	for _, want := range []string{"no axis 3 for yaw_rate", "no button for walk, clear;", "3s with no input"} {
		if !strings.Contains(said, want) {
			t.Errorf("no %q in:\n%s", want, said)
		}
	}
}

type counter struct {
	log
	reports *int
}

func (c counter) Heard() { *c.reports++ }

func TestAnyReportIsASignOfLife(t *testing.T) {
	var reports int
	device := playing(state(), axis("left_y", 5), end, key("north", 1), end)
	_ = listen(device, nativeRecord, new(DefaultLayout()), counter{func(string) {}, &reports})
	if reports != 2 {
		t.Errorf("%d of 2 reports that change no command were heard", reports)
	}
}
