package emulate

import (
	"cmp"
	"context"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/backend"
)

// Server is a rig in real time. Serve it, and Close it once Serve has returned.
type Server struct {
	// Path suits hardware.Options.Port. For serial lines it is the only one, or a folder of links named by line.
	Path string

	listener backend.Listener
}

// Listen makes the rig reachable at path. With an empty path it chooses one.
func (r *Rig) Listen(path string) (*Server, error) {
	listener, err := r.Emulator.Listen(path)
	if err != nil {
		return nil, err
	}
	return &Server{Path: listener.Path(), listener: listener}, nil
}

// Serve moves the world on in real time and answers the host, until ctx ends or the physics fails.
// each, if not nil, is called at least every millisecond, and alone may touch the rig and the world meanwhile.
func (s *Server) Serve(ctx context.Context, world *sim.World, each func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	start := clock.Real{}.Now()
	err := s.listener.Run(ctx, func(now time.Duration) {
		world.AdvanceTo(now - start)
		if world.Err() != nil {
			cancel()
		}
		if each != nil {
			each()
		}
	})
	return cmp.Or(err, world.Err())
}

// Close takes the rig away, which a host sees as an unplug.
func (s *Server) Close() error { return s.listener.Close() }
