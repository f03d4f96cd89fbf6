package doctor_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/estop"
	"github.com/trotrt/trot/internal/hal/estop/gpiotest"
	"github.com/trotrt/trot/internal/must"
)

func TestTheStopIsTriedOnAChipThatIgnoresPulls(t *testing.T) {
	cases := []struct {
		name  string
		spoil func(*patient, *gpiotest.Line)
		want  string
	}{
		{"a sound circuit", func(*patient, *gpiotest.Line) {}, ""},
		{"no resistor", func(_ *patient, l *gpiotest.Line) {
			l.Resistor = false
		}, "fail .*no press was seen.*10 kΩ.*\n"},
		{"a pin that only dips", func(p *patient, l *gpiotest.Line) {
			p.user = &hand{press: func(bool) {
				p.o.Clock.(*clock.Virtual).Every(100*time.Millisecond, func(time.Duration) {
					l.Press(true)
					l.Press(false)
				})
			}}
		}, "fail .*never for 1s.*resistor.*\n"},
		{"a button that jams", func(p *patient, l *gpiotest.Line) {
			p.user = &hand{press: func(bool) { l.Press(true) }}
		}, "fail .*did not close again.*release.*\n"},
		{"nobody to ask", func(p *patient, _ *gpiotest.Line) { p.user = nil }, "warning .*not tried.*no terminal.*\n"},
		{"a user who skips it", func(p *patient, l *gpiotest.Line) {
			p.user = &hand{press: l.Press, declines: true}
		}, "warning .*not tried.*skipped.*\n"},
	}
	// The board's process cannot reach the examples once it has the board.
	var patients []*patient
	for range cases {
		patients = append(patients, newPatient(t, "dynamixel", nil))
	}
	gpiotest.Run(t, func(board *gpiotest.Board) {
		for i, c := range cases {
			p, line := patients[i], &board.Lines[i]
			line.IgnoresPulls, line.Resistor = true, true
			p.user = &hand{press: line.Press}
			c.spoil(p, line)
			p.o.Stop = must.Get(estop.Open(fmt.Sprint("GPIO", i)))
			if troubles := p.examine(t); !regexp.MustCompile("^" + c.want + "$").MatchString(troubles) {
				t.Errorf("%s: want %q, got:\n%s", c.name, c.want, troubles)
			}
		}
	})
}
