package emulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/sim"
)

// Server is a rig on ptys. Serve it, and Close it once Serve has returned.
type Server struct {
	// Path suits hardware.Options.Port: a rig's only line, or a folder of links named by line.
	Path string

	ptys       port.Server
	madeFolder bool
}

// Listen makes the ptys, linked at path. With an empty path it chooses one.
func (r *Rig) Listen(path string) (*Server, error) {
	s := &Server{Path: path}
	var err error
	if len(r.Lines) == 1 {
		s.Path, err = s.ptys.Add(r.Lines[0].Device, path)
	} else {
		err = s.makeFolder()
		for i := 0; err == nil && i < len(r.Lines); i++ {
			_, err = s.ptys.Add(r.Lines[i].Device, filepath.Join(s.Path, r.Lines[i].Name))
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) makeFolder() (err error) {
	if s.Path == "" {
		s.Path, err = os.MkdirTemp("", "trot-")
	} else if info, statErr := os.Stat(s.Path); statErr == nil && info.IsDir() {
		return nil
	} else {
		err = os.Mkdir(s.Path, 0o777)
	}
	if err != nil {
		return fmt.Errorf("this robot has several lines, so their links need a folder: %w", err)
	}
	s.madeFolder = true
	return nil
}

// Serve moves the world on in real time and answers on the ptys, until ctx ends or the physics fails.
// each, if not nil, is called at least every millisecond, and alone may touch the rig and the world meanwhile.
func (s *Server) Serve(ctx context.Context, world *sim.World, each func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	start := clock.Real{}.Now()
	err := s.ptys.Run(ctx, func(now time.Duration) {
		if world.AdvanceTo(now - start); world.Err() != nil {
			cancel()
		}
		if each != nil {
			each()
		}
	})
	return cmp.Or(err, world.Err())
}

// Close removes the links, which a host sees as an unplug.
func (s *Server) Close() error {
	err := s.ptys.Close()
	if s.madeFolder {
		_ = os.Remove(s.Path) // it stays if somebody has put a file there
	}
	return err
}
