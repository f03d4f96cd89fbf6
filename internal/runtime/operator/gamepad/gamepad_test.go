package gamepad

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

type event struct {
	kind, code uint16
	value      int32
}

var end = event{typeSync, syncReport, 0}

func key(name string, value int32) event  { return event{typeKey, Buttons[name], value} }
func axis(name string, value int32) event { return event{typeAxis, Axes[name], value} }

func encode(record int, events ...event) (p []byte) {
	for _, e := range events {
		p = append(p, bytes.Repeat([]byte{0xEE}, record-8)...)
		p = binary.NativeEndian.AppendUint16(binary.NativeEndian.AppendUint16(p, e.kind), e.code)
		p = binary.NativeEndian.AppendUint32(p, uint32(e.value))
	}
	return p
}

// fake gives its states in turn, and then the last again.
type fake struct {
	io.ReadCloser
	states []State
}

func (f *fake) Name() string { return "fake" }

func (f *fake) State() (State, error) {
	s := f.states[0]
	f.states = f.states[min(1, len(f.states)-1):]
	return s, nil
}

// state has a signed left stick and an unsigned right one.
func state(changes ...event) (s State) {
	s.Axes[0], s.Axes[1], s.Axes[3] = Axis{0, -32768, 32767}, Axis{0, -32768, 32767}, Axis{128, 0, 255}
	s.Axes[hatX], s.Axes[hatY] = Axis{0, -1, 1}, Axis{0, -1, 1}
	for code := gamepadButton; code < gamepadButton+12; code++ {
		s.Has[code] = true
	}
	for _, e := range changes {
		if e.kind == typeKey {
			s.Keys[e.code] = true
		} else {
			s.Axes[e.code].Value = e.value
		}
	}
	return s
}

type log func(string)

func (l log) Sticks(s [3]float32) { l(fmt.Sprintf("%.2f", s)) }
func (l log) Act(a Action)        { l(append(slices.Clone(ActionNames), "let_go")[a]) }
func (l log) Heard()              {}
func (l log) Lost()               { l("lost") }
func (l log) Note(string)         {}

func TestEvents(t *testing.T) {
	for name, c := range map[string]struct {
		states []State
		events []event
		want   string
	}{
		"up and left are positive": {
			nil, []event{axis("left_y", -32768), axis("left_x", 32767), axis("right_x", 0), end},
			"[1.00 -1.00 1.00]",
		},
		"the dead zone": {
			nil, []event{axis("left_y", 4000), end, axis("left_y", -18841), end, axis("left_y", -4000), end},
			"[0.50 0.00 0.00] [0.00 0.00 0.00]",
		},
		"beyond the range": {nil, []event{axis("right_x", 1<<30), end}, "[0.00 0.00 -1.00]"},
		"half a report":    {nil, []event{axis("left_y", -32768), key("south", 1)}, ""},
		"a press acts once": {
			nil, []event{key("south", 1), end, key("south", 2), end, key("south", 0), end, key("south", 1), end},
			"walk walk",
		},
		"either kind of d-pad": {
			nil, []event{axis("dpad_y", -1), end, axis("dpad_y", 1), end, key("dpad_right", 1), end},
			"stand sit next_policy",
		},
		"a held stop bars all": {nil, []event{key("start", 1), key("east", 1), end, key("south", 1), end}, "stop"},
		"held when plugged in": {
			[]State{state(axis("left_y", -32768), key("south", 1))},
			[]event{axis("left_y", -30000), end, axis("left_y", 0), end, axis("left_y", -32768), end},
			"[1.00 0.00 0.00]",
		},
		"dropped events": {
			[]State{state(), state(key("south", 1)), state(key("left_bumper", 1))},
			[]event{
				axis("left_y", -32768), end, {typeSync, syncDropped, 0},
				axis("left_x", 32767), end, {typeSync, syncDropped, 0}, end,
			},
			"[1.00 0.00 0.00] [0.00 0.00 0.00] stop",
		},
	} {
		for _, record := range []int{16, 24} {
			var got []string
			events := iotest.HalfReader(bytes.NewReader(encode(record, c.events...)))
			device := &fake{io.NopCloser(events), append(c.states, state())}
			_ = listen(device, record, new(DefaultLayout()), log(func(s string) { got = append(got, s) }))
			if strings.Join(got, " ") != c.want {
				t.Errorf("%s, %d-byte records: %q, want %q", name, record, got, c.want)
			}
		}
	}
}

func TestUnplugAndReplug(t *testing.T) {
	plugged, heard := make(chan Device, 1), make(chan string, 16)
	stop, err := Follow(func() (Device, error) {
		select {
		case d := <-plugged:
			return d, nil
		default:
			return nil, ErrAbsent
		}
	}, DefaultLayout(), log(func(s string) { heard <- s }))
	if err != nil {
		t.Fatal(err)
	}
	for _, unplug := range []bool{true, false} {
		r, w := io.Pipe()
		plugged <- &fake{r, []State{state()}}
		_, _ = w.Write(encode(nativeRecord, axis("left_y", -32768), end))
		if unplug {
			w.Close()
		} else {
			stop()
		}
		if got := []string{<-heard, <-heard}; !slices.Equal(got, []string{"[1.00 0.00 0.00]", "lost"}) {
			t.Errorf("heard %q", got)
		}
	}
}

func TestOpenSaysWhatAPathIsNot(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	path := filepath.Join(t.TempDir(), "event0")
	for _, want := range []string{"no gamepad is plugged in at", "is not a gamepad's event device"} {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

type bounded struct {
	log
	t *testing.T
}

func (b bounded) Sticks(s [3]float32) {
	if slices.ContainsFunc(s[:], func(v float32) bool { return !(v >= -1 && v <= 1) }) {
		b.t.Errorf("sticks at %v", s)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add(encode(16, axis("left_y", -1<<31), key("east", 1), end, event{typeSync, syncDropped, 0}, end),
		int32(-1<<31), int32(1<<31-1))
	f.Add(encode(24, event{typeKey, 0xFFFF, 1}, event{typeAxis, 0x40, 1}, end), int32(5), int32(5))
	f.Fuzz(func(t *testing.T, data []byte, lo, hi int32) {
		s := state()
		s.Axes[1] = Axis{lo/2 + hi/2, lo, hi}
		for _, record := range []int{16, 24} {
			device := &fake{io.NopCloser(bytes.NewReader(data)), []State{s}}
			if listen(device, record, new(DefaultLayout()), bounded{func(string) {}, t}) == nil {
				t.Error("the end of the events is no error")
			}
		}
	})
}

func TestHoldToWalk(t *testing.T) {
	press, release, forward := key("west", 1), key("west", 0), axis("left_y", -32768)
	dropped := event{typeSync, syncDropped, 0}
	for name, c := range map[string]struct {
		states []State
		events []event
		want   string
	}{
		"sticks count only while it is held": {
			nil, []event{forward, end, press, end, release, end},
			"hold_to_walk [1.00 0.00 0.00] let_go [0.00 0.00 0.00]",
		},
		"an unplug lets go": {nil, []event{press, end}, "hold_to_walk let_go"},
		"a stop lets go": {
			nil, []event{press, end, key("east", 1), end, key("east", 0), end}, "hold_to_walk stop let_go",
		},
		"held when plugged in": {[]State{state(press)}, []event{forward, end}, ""},
		"a lost release": {
			[]State{state(), state()}, []event{press, end, dropped, end, forward, end}, "hold_to_walk let_go",
		},
	} {
		var got []string
		layout := DefaultLayout()
		layout.Buttons[Buttons["west"]] = HoldToWalk
		device := &fake{io.NopCloser(bytes.NewReader(encode(nativeRecord, c.events...))), append(c.states, state())}
		_ = listen(device, nativeRecord, &layout, log(func(s string) { got = append(got, s) }))
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}
