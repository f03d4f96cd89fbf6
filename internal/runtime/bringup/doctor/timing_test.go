package doctor_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port/porttest"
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
