package backend

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/port"
)

// The names of the lines that are not motor buses.
const (
	BridgeLine = "bridge"
	IMULine    = "imu"
)

// The lines on which a simulator stands in for an IMU chip and for the stop's pin. No bus can have such a name.
const (
	ChipFeedLine = "imu.sim"
	StopFeedLine = "stop.sim"
)

// Line is one of a robot's serial lines, or a CAN interface.
type Line struct {
	Name string
	// Path is empty if neither the file nor the caller gives one.
	Path string
	Baud int
	// feed says that only a simulator has this line, in place of a chip or a pin.
	feed bool
	can  *canPort // nil if it is no CAN bus
}

func feedLine(name string) Line { return Line{Name: name, Baud: chip.FeedBaud, feed: true} }

// IsFeed reports whether the line only stands in for a chip or a pin.
func (h *Hardware) IsFeed(name string) bool {
	return slices.Contains(h.Backend.lines(0), feedLine(name))
}

// Lines lists the serial ports that Open uses, given Options.Port and Options.Baud.
func (h *Hardware) Lines(path string, baud int) []Line {
	lines := slices.DeleteFunc(h.Backend.lines(baud), func(l Line) bool { return l.feed && !served(path, l.Name) })
	for i := range lines {
		if len(lines) == 1 {
			lines[i].Path = cmp.Or(path, lines[i].Path)
		} else if path != "" {
			lines[i].Path = filepath.Join(path, lines[i].Name)
		}
	}
	return lines
}

// served reports whether a simulator's folder has the line.
func served(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return folder != "" && err == nil
}

// dialer opens the named line. If the line has no port, that is the error of each dial.
func (o *opening) dialer(name string, baud int) port.Dialer {
	if o.Dial != nil {
		return o.Dial(name)
	}
	line, err := o.findLine(name)
	if err != nil {
		return func() (port.Conn, error) { return nil, err }
	}
	line.Baud = baud
	return line.Dialer(o.Warn)
}

// findLine gives the named line with its path, or says why it has none.
func (o *opening) findLine(name string) (Line, error) {
	lines := o.hardware.Lines(o.Port, o.Baud)
	i := slices.IndexFunc(lines, func(l Line) bool { return l.Name == name && l.Path != "" })
	if i < 0 {
		err := fmt.Errorf("robot %s names no port for its line %q; "+
			"give --port, or `port` under `hardware` in its robot.yaml", o.source, name)
		if !o.hardware.Stated {
			err = fmt.Errorf("%w\n  for a robot as its maker ships it, give --network, such as --network eth0", err)
		}
		return Line{}, err
	}
	if info, err := os.Stat(o.Port); len(lines) > 1 && err == nil && !info.IsDir() {
		return Line{}, fmt.Errorf("robot %s has %d lines, and --port %s is only one; "+
			"leave --port out to use the file's ports, or give a folder of links named by line",
			o.source, len(lines), o.Port)
	}
	return lines[i], nil
}

// feed opens a simulator's line. It gives nil where the device is real.
func (o *opening) feed(name string, fake *chip.Fake) (*chip.Feed, error) {
	_, virtual := o.Clock.(*clock.Virtual)
	if !virtual && !served(o.Port, name) {
		return nil, nil
	}
	conn, err := port.Reconnect(o.dialer(name, chip.FeedBaud), o.Clock)
	if err != nil {
		return nil, err
	}
	return chip.NewFeed(conn, o.Clock, fake), nil
}
