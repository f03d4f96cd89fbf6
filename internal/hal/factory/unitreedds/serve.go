package unitreedds

import (
	"context"
	"errors"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/hal/port"
)

// The emulator's own controller publishes commands, which a real robot would obey.
var errOtherRobot = errors.New("a robot or a simulator is on this network and domain already, " +
	"and would obey the emulator's own controller; use --network lo, or another domain")

// Server is an Emulator on a network interface, in real time.
type Server struct {
	emulator *Emulator
	network  string
}

// Serve joins the named interface. Off loopback, it first listens for a robot that is there.
func (e *Emulator) Serve(network string) (*Server, error) {
	if err := e.participant.Join(dds.Interface{Name: network}); err != nil {
		return nil, err
	}
	s := &Server{e, network}
	if !isLoopback(network) {
		time.Sleep(discoveryTime)
	}
	if err := s.checkAlone(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) checkAlone() (err error) {
	s.emulator.post(func(m *mail) {
		if m.otherRobot {
			err = errOtherRobot
		}
	})
	return err
}

// Path is the interface's name.
func (s *Server) Path() string { return s.network }

// Run is the robot until ctx ends. It calls advance before each of its ticks.
func (s *Server) Run(ctx context.Context, advance func(now time.Duration)) error {
	var clk clock.Real
	pacer := clock.Pacer{Clock: clk}
	for ctx.Err() == nil {
		if err := s.checkAlone(); err != nil {
			return err
		}
		now := clk.Now()
		advance(now)
		s.emulator.step(now)
		pacer.SleepUntil(now - now%port.TickPeriod + port.TickPeriod)
	}
	return nil
}

// Close leaves the network.
func (s *Server) Close() error {
	s.emulator.participant.Close()
	return nil
}
