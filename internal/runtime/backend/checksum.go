package backend

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trotrt/trot/internal/clock"
)

// checksumWarnings gives a message for each bus whose bytes can be damaged with nothing to show it.
func (d *Direct) checksumWarnings(o *opening) (messages []string) {
	lines := o.hardware.Lines(o.Port, o.Baud) // the buses come first
	for i, b := range d.Buses {
		if !b.Protocol.facts().lacksChecksum || lines[i].Path == "" {
			continue
		}
		device, err := filepath.EvalSymlinks(lines[i].Path)
		if err != nil || keepsBytesWhole(device) {
			continue
		}
		messages = append(messages, fmt.Sprintf("bus %q: %s is not native USB, and its frames have no checksum, "+
			"so one flipped bit can become a wrong target; "+
			"use an adapter that appears as /dev/ttyACM, or give the bus `accept_no_checksum: true`", b.Name, device))
	}
	return messages
}

// warnOfChecksums is for a run on the robot's ports. An inspection drives nothing, and virtual time has no ports.
func (d *Direct) warnOfChecksums(o *opening) {
	_, virtual := o.Clock.(*clock.Virtual)
	if o.Inspect || virtual || o.Warn == nil {
		return
	}
	for _, message := range d.checksumWarnings(o) {
		o.Warn(message)
	}
}

// keepsBytesWhole goes by the kernel's name for a port. USB checks every packet, and a pty has no wire.
func keepsBytesWhole(device string) bool {
	return strings.HasPrefix(filepath.Base(device), "ttyACM") || filepath.Dir(device) == "/dev/pts"
}
