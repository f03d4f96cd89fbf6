package backend

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/trotrt/trot/internal/safetext"
)

// examineLines tries each serial line by itself, so that all their faults show at once.
func examineLines(o *opening, e Examiner) {
	var seen []string
	for _, l := range o.hardware.Lines(o.Port, o.Baud) {
		dial := l.Dialer(nil)
		if o.Dial != nil {
			dial = o.Dial(l.Name)
		} else if l.Path == "" {
			e.Fail("port",
				"give --port, or `port` under `hardware` in robot.yaml; ls /dev/serial/by-id lists the adapters",
				"line %s has no port", l.Name)
			continue
		}
		conn, err := dial()
		if err != nil {
			e.FailWith("port", safetext.Sprintf("line %s: %v", l.Name, err))
			continue
		}

		// Opening asks the adapter for low latency, as a run does. What counts is the timer after that.
		device, _ := filepath.EvalSymlinks(l.Path) // an emulated line has none
		if device != "" && slices.Contains(seen, device) {
			e.Fail("port", "give each line its own port",
				"line %s: %s is %s, which another line has", l.Name, l.Path, device)
		} else {
			e.OK("port", "line %s: %s opens", l.Name, l.Path)
			examineLatency(e, l.Name, filepath.Base(device))
		}
		if l.isInterface() && o.Dial == nil {
			examineInterface(e, l)
		}
		seen = append(seen, device)
		conn.Close()
	}
}

// examineLatency says nothing of an adapter with no timer: only FTDI's have one.
func examineLatency(e Examiner, line, device string) {
	file := "sys/bus/usb-serial/devices/" + device + "/latency_timer"
	ms, err := strconv.Atoi(e.Setting(file))
	if err != nil {
		return
	}
	if ms <= 1 { // the least that the timer can be set to
		e.OK("latency_timer", "line %s: the adapter's latency timer is %d ms", line, ms)
		return
	}
	e.Fail("latency_timer", "echo 1 | sudo tee /"+file+"\nto keep it, put this in /etc/udev/rules.d/99-trot.rules:\n"+
		`ACTION=="add", SUBSYSTEM=="usb-serial", DRIVER=="ftdi_sio", ATTR{latency_timer}="1"`,
		"line %s: the adapter holds replies back for up to %d ms, expected 1", line, ms)
}
