package doctor_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port/porttest"
	"github.com/trotrt/trot/internal/runtime/bringup/doctor"
)

func TestASlowAdapterIsMeasuredAndTheWiringIsNotBlamed(t *testing.T) {
	for example, want := range map[string]string{
		"bridge":    `fail link: 50 replies came too late.* by (9|10)\.\d ms => lower the USB.*reply_timeout_s`,
		"m8010":     `fail cycle:.*line fr delays each exchange by (9|10)\.\d ms => lower the USB`,
		"dynamixel": `warning cycle:.*line legs delays each exchange by (9|10)\.\d ms => lower the USB`,
	} {
		p := newPatient(t, example, nil)
		line := &p.rig.Lines[0]
		line.Device = &porttest.Delayed{Device: line.Device, Delay: 9 * time.Millisecond}
		clk := new(clock.Virtual)
		p.o.Clock, p.o.Dial = clk, p.rig.Connect(clk).Dial
		troubles := p.examine(t)
		blamed := strings.Contains(troubles, "connectors") || strings.Contains(troubles, "silent")
		if blamed || !regexp.MustCompile(want).MatchString(troubles) {
			t.Errorf("%s: want %s, got:\n%s", example, want, troubles)
		}
	}
}

func TestTheDelayIsBrokenDown(t *testing.T) {
	for example, want := range map[string]string{
		// At 4 Mbaud, the 131 bytes of a bare state and the 63 of a short command.
		"bridge":    `reading on the wire 0\.33, .* command on the wire 0\.16 \(line bridge at 4000000 baud\)`,
		"dynamixel": `reading on the wire [01]\.[1-9].* \(line legs at 3000000 baud\)`,
	} {
		p := newPatient(t, example, nil)
		var got string
		for _, c := range doctor.Examine(p.root, p.robot, p.o, p.user) {
			if c.Check == "delay" {
				got = c.Message
			}
		}
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: want %s, got %q", example, want, got)
		}
	}
}
