package ros2

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

var (
	velocityTopic = twistType.on("/cmd_vel")
	modeTopic     = stringType.on("/trot/mode")
	goalTopic     = floatArrayType.on("/trot/external/Goal_x_y")
)

func TestAVelocityStandsUntilItsTimeout(t *testing.T) {
	for _, kind := range []messageType{twistType, twistStampedType} {
		r := newRig(t, Options{Namespace: "/robots/a", Domain: 7, Timeout: time.Second}, nil)
		joystick, stamped := r.publisher(kind.on("/robots/a/cmd_vel")), kind == twistStampedType
		joystick.steer(stamped, 0.5, -0.25, 0.75)
		r.run(moment, nil)
		for _, bad := range []float64{math.NaN(), math.Inf(-1), 1e300} {
			joystick.steer(stamped, 0, 0, bad)
		}
		joystick.say("short")
		if got := r.run(time.Second-moment, nil).In.Velocity; got != [3]float32{0.5, -0.25, 0.75} {
			t.Errorf("%s: the command is %v", kind.name, got)
		}
		if got := r.run(moment, nil).In.Velocity; got != [3]float32{} {
			t.Errorf("%s: after the timeout the command is %v", kind.name, got)
		}
		r.expectWarnings("/robots/a/cmd_vel is ignored")
	}
}

func TestCmdVelHasOnlyItsPublishersTypes(t *testing.T) {
	r := newRig(t, Options{}, nil)
	tool := r.peer(func(p *dds.Participant) { p.NewReader(velocityTopic, func(dds.Sample) {}) })
	expect := func(kinds ...messageType) {
		t.Helper()
		r.run(3*moment, nil)
		var got, want []string
		tool.Endpoints(func(e dds.Endpoint) {
			if e.GUID.Prefix == r.participant.GUID().Prefix {
				got = append(got, string(e.Type))
			}
		})
		for _, kind := range kinds {
			want = append(want, kind.on("").Type)
		}
		if !slices.Equal(got, want) {
			t.Errorf("cmd_vel is read as %q, want %q", got, want)
		}
	}
	expect(twistType)
	stamped := r.publisher(twistStampedType.on("/cmd_vel"))
	expect(twistStampedType)
	r.publisher(velocityTopic)
	expect(twistStampedType, twistType)
	stamped.Close()
	expect(twistType)
	r.expectWarnings()
	r.publisher(stringType.on("/cmd_vel"))
	r.publisher(twistType.on("/trot/mode"))
	r.expectWarnings("/cmd_vel is not heard", "/trot/mode is not heard, since its type is not std_msgs/msg/String")
}

func TestWithoutTheFlagTheModeTopicOnlyStopsAndSits(t *testing.T) {
	r := newRig(t, Options{}, nil)
	modes := r.publisher(modeTopic)
	step := func(word string, want control.Mode) {
		t.Helper()
		modes.say(word)
		r.run(moment, nil)
		r.expectMode(want)
	}
	step("stand", control.ModePassive)
	step("none", control.ModePassive)
	_ = r.session.Desk.Request(control.RequestStand)
	r.run(4*time.Second, nil)
	step("walk", control.ModeStand)
	step("sit", control.ModeSittingDown)
	step("stop", control.ModeDamping)
	step("clear", control.ModeDamping)
	r.expectWarnings("--ros-allow-arming", "expected stop, sit, stand, walk or clear")
}

func TestWithTheFlagTheModeTopicDoesEverything(t *testing.T) {
	r := newRig(t, Options{AllowArming: true}, nil)
	modes := r.publisher(modeTopic)
	for _, step := range []struct {
		words string
		want  control.Mode
	}{
		{"stand", control.ModeStand}, {"walk", control.ModePolicy}, {"stand sit walk", control.ModePassive},
		{"stand stop", control.ModeDamping}, {"stop clear", control.ModeDamping}, {"clear", control.ModePassive},
	} {
		for word := range strings.FieldsSeq(step.words) {
			modes.say(word)
		}
		r.run(5*time.Second, nil)
		r.expectMode(step.want)
	}
}

func TestAFloodDelaysNoStopAndNoOtherOperator(t *testing.T) {
	r := newRig(t, Options{AllowArming: true}, nil)
	modes, joystick := r.publisher(modeTopic), r.publisher(velocityTopic)
	flood := func() {
		for range 200 {
			modes.say("walk")
			modes.say("stand")
			joystick.steer(false, 0, 0, 0)
		}
	}
	tick := r.session.Period()
	r.run(time.Second, flood)
	err := r.session.Desk.Request(control.RequestSit)
	if err != nil || r.run(tick, flood).In.Request != control.RequestSit {
		t.Errorf("the desk's request had to wait: %v", err)
	}
	flood()
	modes.say("stop")
	r.run(tick, flood)
	r.expectMode(control.ModeDamping)
}

func TestWhatWaitedThroughAPauseIsDroppedUnlessItIsAStop(t *testing.T) {
	r := newRig(t, Options{AllowArming: true}, nil)
	modes, joystick := r.publisher(modeTopic), r.publisher(velocityTopic)
	pause := func(then func()) {
		r.session.Clock.SleepUntil(r.session.Clock.Now() + time.Second)
		then()
		r.session.Clock.SleepUntil(r.session.Clock.Now() + time.Millisecond)
	}
	modes.say("stand") // arrives, and no tick takes it
	pause(func() {
		modes.say("stand")
		joystick.steer(false, 1, 0, 0)
	})
	if got := r.run(5*moment, nil).In.Velocity; got != [3]float32{} {
		t.Errorf("the command is %v", got)
	}
	r.expectMode(control.ModePassive)
	pause(func() { modes.say("stop") })
	r.run(moment, nil)
	r.expectMode(control.ModeDamping)
}

func TestAnExternalTermComesFromItsTopic(t *testing.T) {
	r := newRig(t, Options{}, recordtest.Recurrent())
	goals := r.publisher(goalTopic)
	goals.supply(0, 1, 2, 3)
	r.walk()
	r.expectMode(control.ModeStand)
	r.expectWarnings("/trot/external/Goal_x_y is ignored: it must have 2 values")

	goals.supply(1, 9, 0.5, -2)
	_ = r.session.Desk.Request(control.RequestWalk)
	if got := r.run(moment, nil).In.External[0].Values; !slices.Equal(got, []float32{0.5, -2}) {
		t.Errorf("the term is %v", got)
	}
	r.expectMode(control.ModePolicy)
	goals.supply(0, 0, float32(math.NaN()))
	if fault := r.run(moment, nil).Out.Fault; fault.Code != control.FaultExternalStale {
		t.Errorf("a NaN gave the fault %v", fault.Code)
	}
}

func TestTwoTermsCannotShareATopic(t *testing.T) {
	p := recordtest.Policy(onnxtest.Recurrent(47+2, 4, 12), func(s *policy.Spec) {
		for _, name := range []string{"a b", "a-b"} {
			term := policy.Term{Kind: policy.ExternalTerm}
			term.External = policy.External{Name: name, Size: 1, MaxAge: time.Second}
			s.Observations[0].Terms = append(s.Observations[0].Terms, term)
		}
		s.Networks[0].State = map[string]string{"h_in": "h_out", "c_in": "c_out"}
	})
	_, err := join(openDemo(t, p), Options{})
	if err == nil || !strings.Contains(err.Error(), "/trot/external/a_b; rename") {
		t.Error(err)
	}
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		"": "/trot", "/": "/trot", "a": "/a/trot", "/a/_b2/": "/a/_b2/trot",
		"2a": "", "a//b": "", "a b": "", "~": "", "é": "", "a\n": "", strings.Repeat("a", maxNamespace): "",
	} {
		namespace, err := ParseNamespace(text)
		if (err != nil) != (want == "") || err == nil && namespace.Node() != want {
			t.Errorf("%q gives %q and %v, want %q", text, namespace.Node(), err, want)
		}
	}
	for term, want := range map[string]string{"a_scan": "a_scan", "3d": "term3d", "高さ": "term", "a/b": "a_b"} {
		if got := Namespace("").ExternalTopic(term); got != "/trot/external/"+want {
			t.Errorf("%q is read from %s", term, got)
		}
	}
}

func FuzzMessages(f *testing.F) {
	f.Add(append([]byte{0, 1, 0, 0}, make([]byte, 64)...))
	f.Add([]byte("\x00\x01\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x03\x00\x00\x00aaaabbbbcccc"))
	f.Add([]byte("\x00\x01\x00\x00\x05\x00\x00\x00stop\x00"))
	f.Add(imagePayload(1, 2, 4, "16UC1", binary.LittleEndian, []uint16{1, 2}))
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, stamped := range []bool{false, true} {
			if _, err := decodeTwist(payload, stamped); err == nil && len(payload) < 52 {
				t.Error("a twist was read from too few bytes")
			}
		}
		if word, err := decodeString(payload); err != nil && len(word) > 0 {
			t.Errorf("a bad string gave %q", word)
		}
		m, err := decodeImage(payload)
		term := external{Input: perception.Input{External: policy.External{Size: 2}}}
		if err == nil && term.fits(&m, perception.Encodings[0]) && len(m.data) < 4 {
			t.Errorf("two pixels were found in %+v", m)
		}
		if count, _ := decodeFloatArray(payload, make([]float32, 2)); count < 0 || 4*count > len(payload) {
			t.Errorf("%d values in %d bytes", count, len(payload))
		}
	})
}
