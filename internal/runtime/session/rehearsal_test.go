package session

import (
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
)

// lender is a driver that lends out its wait, and is never read.
type lender struct {
	hal.Robot
	idler port.Idler
}

func (l *lender) WhileWaiting(idler port.Idler) { l.idler = idler }
func (*lender) Close() error                    { return nil }

func TestOnlyAPolicyInRealTimeIsRehearsed(t *testing.T) {
	robot, policies := must.Get(config.LoadRobot("demo")), []*policy.Policy{must.Get(config.LoadPolicy("demo"))}
	for name, c := range map[string]struct {
		plan  Plan
		clock clock.Clock
		want  bool
	}{
		"real time":    {Plan{}, clock.Real{}, true},
		"virtual time": {Plan{}, new(clock.Virtual), false},
		"switched off": {Plan{NoRehearsal: true}, clock.Real{}, false},
		"no policy":    {Plan{NoPolicy: true}, clock.Real{}, false},
	} {
		driver := new(lender)
		link := Link{Device: driver, Clock: c.clock, Wiring: &Wiring{Signals: robot.Signals, Waiter: driver}}
		c.plan.Robot, c.plan.Policies, c.plan.Connect = robot, policies, Given(link)
		s := must.Get(Open(c.plan))
		got := [3]bool{s.Loop.Rehearser != nil, driver.idler != nil, s.Summary().Rehearsal != nil}
		if err := s.Close(); err != nil || got != [3]bool{c.want, c.want, c.want} {
			t.Errorf("%s: the loop, the driver and the summary have a rehearsal: %v; %v", name, got, err)
		}
	}
}
