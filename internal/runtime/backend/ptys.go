package backend

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/trotrt/trot/internal/hal/port"
)

// ptys serves emulated serial lines. Its path is the only line, or a folder of links named by line.
type ptys struct {
	port.Server
	path       string
	madeFolder bool
}

func listenOnPtys(lines []EmulatedLine, path string) (Listener, error) {
	s := &ptys{path: path}
	var err error
	if len(lines) == 1 {
		s.path, err = s.Add(lines[0].Device, path)
	} else {
		err = s.makeFolder()
		for i := 0; err == nil && i < len(lines); i++ {
			_, err = s.Add(lines[i].Device, filepath.Join(s.path, lines[i].Name))
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *ptys) makeFolder() (err error) {
	if s.path == "" {
		s.path, err = os.MkdirTemp("", "trot-")
	} else if info, statErr := os.Stat(s.path); statErr == nil && info.IsDir() {
		return nil
	} else {
		err = os.Mkdir(s.path, 0o777)
	}
	if err != nil {
		return fmt.Errorf("this robot has several lines, so their links need a folder: %w", err)
	}
	s.madeFolder = true
	return nil
}

func (s *ptys) Path() string { return s.path }

// Close removes the links, which a host sees as an unplug.
func (s *ptys) Close() error {
	err := s.Server.Close()
	if s.madeFolder {
		_ = os.Remove(s.path) // it stays if somebody has put a file there
	}
	return err
}
