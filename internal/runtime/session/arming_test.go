package session_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/session"
)

func demoPolicies() []*policy.Policy { return []*policy.Policy{must.Get(config.DemoPolicy())} }

// crawling is a real-time clock on which everything takes a quarter of a second.
type crawling struct{ clock.Virtual }

func (c *crawling) Now() time.Duration {
	c.SleepUntil(c.Virtual.Now() + 250*time.Millisecond)
	return c.Virtual.Now()
}

// untouched is a robot that may only be closed.
type untouched struct {
	hal.Robot
	closed bool
}

func (u *untouched) Close() error {
	u.closed = true
	return nil
}

func TestASlowPolicyIsRefusedBeforeAnyCommand(t *testing.T) {
	device := new(untouched)
	_, err := session.Open(session.Plan{
		Robot: must.Get(config.LoadRobot("demo")), Policies: demoPolicies(),
		Connect: session.Given(session.Link{Device: device, Clock: new(crawling)}),
	})
	if !errors.Is(err, preflight.ErrUnsafe) || !strings.Contains(err.Error(), "takes 250.0 ms") || !device.closed {
		t.Errorf("closed: %t, after %v", device.closed, err)
	}
}

func TestEveryPolicyIsHeldToTheCeilings(t *testing.T) {
	policies := demoPolicies()
	stiff := policies[0].Spec()
	stiff.Name, stiff.Kp[5] = "stiff", 90
	files, _ := policies[0].Files()
	_, err := session.Open(session.Plan{
		Robot:    configtest.Robot(t, "format: 1\nbase: demo\nhardware: {bridge: {max_kp: 80}}"),
		Policies: append(policies, must.Get(policy.New(stiff, files))), Connect: session.AsDescribed(sim.Options{}),
	})
	if !errors.Is(err, preflight.ErrUnsafe) || !strings.Contains(err.Error(), "kp 90") {
		t.Errorf("got %v", err)
	}
}

type noVoltmeter struct{ hal.Robot }

func (n noVoltmeter) Read(s *hal.State) error {
	err := n.Robot.Read(s)
	s.Has &^= hal.HasVoltage
	return err
}

// The file claims a voltage, as by default, and only the open device tells that it has none.
func TestALimitIsJudgedByWhatTheDeviceGives(t *testing.T) {
	var warnings string
	s := must.Get(session.Open(session.Plan{
		Robot:    configtest.Robot(t, "format: 1\nbase: demo\nsafety: {battery_warn_v: 22}"),
		Policies: demoPolicies(), Warn: func(w string) { warnings += w },
		Connect: func(p *session.Plan) (session.Link, error) {
			clk := new(clock.Virtual)
			rig := must.Get(emulate.New(p.Robot, noVoltmeter{must.Get(sim.New(&p.Robot.Description))}))
			options := hardware.Options{Period: p.Period(), Clock: clk, Dial: rig.Connect(clk).Dial}
			return session.OpenHardware(p.Robot, options)
		},
	}))
	defer s.Close()
	listed := s.Summary().NotInForce
	if !strings.Contains(warnings, "sets battery_warn_v") || len(listed) != 1 || listed[0].Rule != "low_battery" {
		t.Errorf("%v, and the warnings %q", listed, warnings)
	}
}
