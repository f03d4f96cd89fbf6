package session

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/spawn"
)

// SimulatedOnPort is a simulator that runs in real time behind a pty. Its path goes to ready, unless that is nil.
func SimulatedOnPort(ready func(path string)) Connector {
	return func(p *Plan) (Link, error) {
		s, path, err := serve(p)
		if err != nil {
			return Link{}, err
		}
		link, err := OnPorts(path, 0)(p)
		if err != nil {
			return Link{}, errors.Join(err, s.stop())
		}
		if ready != nil {
			ready(path)
		}
		link.Device, link.World, link.Scanner = closing{link.Device, s.stop}, s, s.scanner
		return link, nil
	}
}

func serve(p *Plan) (s *served, path string, err error) {
	world, err := p.OpenWorld(sim.Options{})
	if err != nil {
		return nil, "", err
	}
	rig, err := emulate.New(p.Robot, world)
	if err != nil {
		return nil, "", err
	}
	server, err := rig.Listen("")
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s = &served{world: world, scanner: perception.NewScanner(p.Inputs, nil)}
	var failed error
	done := spawn.Go(func() { failed = server.Serve(ctx, world, s.follow) })
	s.stop = func() error {
		cancel()
		<-done
		return errors.Join(failed, server.Close())
	}
	return s, server.Path, nil
}

// served is a simulator on another goroutine.
type served struct {
	world   *sim.World
	scanner *perception.Scanner
	walking atomic.Bool
	stop    func() error
}

// follow runs on the world's goroutine.
func (s *served) follow() {
	s.world.Measure(s.walking.Load())
	s.scanner.Follow(s.world, clock.Real{}.Now())
}

func (s *served) Measure(walking bool) { s.walking.Store(walking) }

// Err is nil: the host sees a failed simulator as a silent robot, and Close says why.
func (s *served) Err() error { return nil }

// Summary is for after Close.
func (s *served) Summary() sim.Summary { return s.world.Summary() }
