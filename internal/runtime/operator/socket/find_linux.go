package socket

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/trotrt/trot/internal/safetext"
)

// ErrSeveral marks the refusal to guess among runs, since a stop could then go to the wrong robot.
var ErrSeveral = errors.New("several runs are listening")

// Find returns the socket of the only run in the default places.
func Find() (string, error) {
	places := searchPaths()
	var live []string
	var refused error
	for _, place := range places {
		for _, path := range withNeighbours(place) {
			err := probeSocket(path)
			if err == nil && !slices.Contains(live, path) {
				live = append(live, path)
			}
			refused = cmp.Or(refused, denied(path, err))
		}
	}
	switch len(live) {
	case 0:
		return "", cmp.Or(refused, nobodyAt(places...))
	case 1:
		return live[0], nil
	}
	var choices strings.Builder
	for _, path := range live {
		fmt.Fprintf(&choices, "\n  --socket %s  (%s)", safetext.Line(path), describe(path))
	}
	return "", fmt.Errorf("%w; choose one:%s", ErrSeveral, &choices)
}

// probeSocket fails unless something listens at path.
func probeSocket(path string) error {
	conn, err := net.DialTimeout("unix", path, replyTimeout)
	switch {
	case errors.Is(err, syscall.EAGAIN): // a paused run, whose backlog is full
		return nil
	case err != nil:
		return err
	}
	return conn.Close()
}

// describe helps a person to tell runs apart.
func describe(path string) string {
	client, err := Dial(path)
	if err != nil {
		return "no answer"
	}
	defer client.Close()
	status, err := client.Status()
	if err != nil {
		return "no answer"
	}
	return safetext.Line(status.Robot + ", " + status.Mode)
}

// denied explains a failure to connect that is for lack of permission. It is nil for any other.
func denied(path string, err error) error {
	if !errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return fmt.Errorf("%s belongs to another user; run this as that user, or with sudo", path)
}

func nobodyAt(paths ...string) error {
	return fmt.Errorf("no runtime is listening at %s", strings.Join(paths, " or "))
}
