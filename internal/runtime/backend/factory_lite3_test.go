package backend_test

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory/lite3"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// requests are the datagrams that were sent and are no commands.
func (w *wire) requests() []datagram {
	isCommand := func(d datagram) bool { return lite3.CodeOf(d.bytes) == lite3.CodeCommand }
	return slices.DeleteFunc(slices.Clone(w.sent), isCommand)
}

func TestALite3IsTakenAndGivenBackAsItsMakersLibraryDoes(t *testing.T) {
	w := newWire(t, udpRobot(t, "lite3"))
	w.options.HandBack = true
	r := w.arm()
	_, _ = w.drive(r, hal.Limp, 2*tickPeriod)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	start := w.requests()
	ours := map[string][]datagram{
		"AllJointBackZero": start[:1], "ControlGet(SDK)": start[1:2], "RobotStateInit": start[:3],
		"ControlGet(ROBOT)": w.sent[len(w.sent)-2:],
	}
	type sequence struct {
		Name  string
		Steps [][2]any `json:"seconds_and_hex"`
	}
	for _, v := range bustest.Vectors[sequence](t, "lite3.json", "sequences") {
		sent := ours[v.Name]
		if len(sent) != len(v.Steps) {
			t.Fatalf("%s has %d datagrams, and ours %d", v.Name, len(v.Steps), len(sent))
		}
		for i, step := range v.Steps {
			bustest.Same(t, v.Name, sent[i].bytes, must.Get(hex.DecodeString(step[1].(string))))
			if at := (sent[i].at - sent[0].at).Seconds(); !near(float32(at), float32(step[0].(float64)), 0.01) {
				t.Errorf("%s: datagram %d left after %g s, want %v", v.Name, i, at, step[0])
			}
		}
	}
}

func TestALite3IsNotHomedUntilItIsClaimed(t *testing.T) {
	w := newWire(t, udpRobot(t, "lite3"))
	r := w.open()
	_, _ = w.drive(r, hal.Active, time.Second)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	zeros := lite3.AppendCommand(nil, &lite3.Command{})
	for _, d := range w.sent {
		if !bytes.Equal(d.bytes, zeros) {
			t.Fatalf("%x was sent", d.bytes)
		}
	}
}

func TestALite3ThatIsNotLyingIsNotTaken(t *testing.T) {
	for name, pose := range map[string]func(*wire){
		"standing":    (*wire).stand,
		"on its back": func(w *wire) { w.state.Quaternion = [4]float32{0, 1, 0, 0} },
	} {
		w := newWire(t, udpRobot(t, "lite3"))
		pose(w)
		r := w.open()
		expectWords(t, takeOver(r), "not lying")
		if findings := r.Examine(); !findings[len(findings)-1].Fails || len(w.sent) != 0 {
			t.Errorf("%s, it got %d datagrams, and the doctor finds %v", name, len(w.sent), findings)
		}
	}
}

func TestALite3IsHomedOnceAndNotGivenBackUnasked(t *testing.T) {
	w := newWire(t, udpRobot(t, "lite3"))
	r := w.arm()
	w.cut = true
	_, _ = w.drive(r, hal.Active, 1500*time.Millisecond)
	w.expectMotors(hal.Damp) // by itself
	w.cut = false
	_, _ = w.drive(r, hal.Limp, 200*time.Millisecond)
	w.rearm(r)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	for _, d := range w.requests()[1:] {
		if code := lite3.CodeOf(d.bytes); code != lite3.CodeTake {
			t.Errorf("code %#x was sent at %v", code, d.at)
		}
	}
}

func TestAGapInALite3sStatesIsRiddenOut(t *testing.T) {
	w := newWire(t, udpRobot(t, "lite3"))
	w.recording = false
	w.sleep(lite3.GapPeriod - 8*time.Second)
	r := w.arm()
	if s, err := w.drive(r, hal.Active, time.Second); err == nil || !s.Armed {
		t.Errorf("armed is %t, and the gap gave %v", s.Armed, err)
	}
	if hold := w.robot.Limits.HoldTime; hold < lite3.GapTime+tickPeriod {
		t.Errorf("the preset holds for only %v", hold)
	}
}

func TestALite3ThatSendsOnlyOtherReports(t *testing.T) {
	w := newWire(t, udpRobot(t, "lite3"))
	w.hear = func(p []byte) []byte {
		if lite3.CodeOf(p) == lite3.CodeState {
			return nil
		}
		return p
	}
	_, err := hardware.Open(w.robot, w.options)
	expectWords(t, err, "no state of its joints")
}

func TestALite3ThatSendsNoStateUntilCommandedIsPrompted(t *testing.T) {
	w := newWire(t, udpRobot(t, "lite3"))
	w.hear = func(p []byte) []byte {
		if lite3.CodeOf(p) == lite3.CodeState && len(w.sent) == 0 {
			return nil
		}
		return p
	}
	w.arm()
}
