package session

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/spawn"
)

// SimulateOnPort makes the device a simulator that runs in real time behind a pty, whose path it returns.
func (o *Options) SimulateOnPort(robot *config.Robot) (string, error) {
	world, err := sim.New(&o.Control.Robot)
	if err != nil {
		return "", err
	}
	rig, err := emulate.New(robot, world)
	if err != nil {
		return "", err
	}
	server, err := rig.Listen("")
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &served{world: world}
	var failed error
	done := spawn.Go(func() { failed = server.Serve(ctx, world, func() { world.Measure(s.walking.Load()) }) })
	s.stop = func() error {
		cancel()
		<-done
		return errors.Join(failed, server.Close())
	}
	if err := o.Connect(robot, server.Path, 0); err != nil {
		return "", errors.Join(err, s.stop())
	}
	s.Robot = o.Device
	o.Device, o.World = s, s
	return server.Path, nil
}

// served is the host's end of a simulator on another goroutine.
type served struct {
	hal.Robot
	world   *sim.World
	walking atomic.Bool
	stop    func() error
}

func (s *served) Close() error         { return errors.Join(s.Robot.Close(), s.stop()) }
func (s *served) Measure(walking bool) { s.walking.Store(walking) }

// Err is nil: the host sees a failed simulator as a silent robot, and Close says why.
func (s *served) Err() error { return nil }

// Summary is for after Close.
func (s *served) Summary() sim.Summary { return s.world.Summary() }
