package doctor

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/realtime"
)

// The capabilities that stand in for the two limits.
const capIPCLock, capSysNice = 14, 23

// field is the word after a label at the start of one of a file's lines, or "".
func (e *exam) field(file, label string) string {
	text, _ := fs.ReadFile(e.root, file) // what cannot be read has no fields
	if m := regexp.MustCompile(`(?m)^` + label + `\s*(\S+)`).FindSubmatch(text); m != nil {
		return string(m[1])
	}
	return ""
}

func (e *exam) realtime() {
	caps, _ := strconv.ParseUint(e.field("proc/self/status", "CapEff:"), 16, 64) // unknown counts as none
	priority := e.field("proc/self/limits", "Max realtime priority")
	most, _ := strconv.Atoi(priority)
	var lacks []string
	if caps>>capSysNice&1 == 0 && priority != "unlimited" && most < realtime.Default.Priority {
		lacks = append(lacks, fmt.Sprintf("take real-time priority %d (the limit is %d)", realtime.Default.Priority, most))
	}
	if caps>>capIPCLock&1 == 0 && e.field("proc/self/limits", "Max locked memory") != "unlimited" {
		lacks = append(lacks, "lock memory")
	}
	switch cpus := e.field("proc/self/status", "Cpus_allowed_list:"); {
	case lacks != nil:
		e.warn("realtime", "add the lines `USER - rtprio 90` and `USER - memlock unlimited` to /etc/security/limits.conf, with your name for USER, and log in again",
			"this user may not %s, so ticks may be late under load", strings.Join(lacks, " or "))
	case cpus != "" && !strings.ContainsAny(cpus, "-,"):
		e.warn("realtime", "allow the process a second CPU, or run little else on this computer",
			"there is one CPU, and real-time priority is taken only with one to spare")
	default:
		e.ok("realtime", "real-time priority and locked memory are allowed")
	}
}

func (e *exam) governor() {
	const pattern = "sys/devices/system/cpu/cpufreq/policy*/scaling_governor"
	files, _ := fs.Glob(e.root, pattern) // the pattern is sound
	for _, file := range files {
		if name := e.field(file, ""); name != "performance" && name != "" {
			e.warn("governor", "echo performance | sudo tee /"+pattern, "the CPU governor is %s, which slows a CPU that sleeps between ticks", name)
			return
		}
	}
	if files == nil {
		e.ok("governor", "no governor changes the CPU's speed")
	} else {
		e.ok("governor", "the CPU governor is performance")
	}
}

// ports tries each by itself, so that all their faults show at once. It reports whether all can be opened.
func (e *exam) ports(o *hardware.Options) bool {
	var seen []string
	for _, l := range hardware.Lines(e.robot, o.Port) {
		dial := port.Serial(l.Path, e.baud(l.Name, o.Baud), nil)
		if o.Dial != nil {
			dial = o.Dial(l.Name)
		} else if l.Path == "" {
			e.fail("port", "give --port, or `port` under `hardware` in robot.yaml; ls /dev/serial/by-id lists the adapters", "line %s has no port", l.Name)
			continue
		}
		conn, err := dial()
		if err != nil {
			e.pass("port", preflight.Failure, fmt.Sprintf("line %s: %v", l.Name, err))
			continue
		}
		// Opening asks the adapter for low latency, as a run does. What counts is the timer after that.
		device, _ := filepath.EvalSymlinks(l.Path) // an emulated line has none
		if device != "" && slices.Contains(seen, device) {
			e.fail("port", "give each line its own port", "line %s: %s is %s, which another line has", l.Name, l.Path, device)
		} else {
			e.ok("port", "line %s: %s opens", l.Name, l.Path)
			e.latency(l.Name, filepath.Base(device))
		}
		seen = append(seen, device)
		conn.Close()
	}
	return !e.failed("port")
}

func (e *exam) baud(line string, override int) int {
	h := &e.robot.Hardware
	switch i := slices.IndexFunc(h.Buses, func(b config.Bus) bool { return b.Name == line }); {
	case h.Bridge != nil && override != 0:
		return override
	case h.Bridge != nil:
		return h.Bridge.Baud
	case i >= 0:
		return h.Buses[i].Baud
	case line == config.IMULine:
		return h.IMU.Baud
	}
	return chip.FeedBaud
}

// latency says nothing of an adapter with no timer: only FTDI's have one.
func (e *exam) latency(line, device string) {
	file := "sys/bus/usb-serial/devices/" + device + "/latency_timer"
	if ms, err := strconv.Atoi(e.field(file, "")); err == nil && ms <= 1 {
		e.ok("latency_timer", "line %s: the adapter's latency timer is %d ms", line, ms)
	} else if err == nil {
		e.fail("latency_timer", "echo 1 | sudo tee /"+file+"\nto keep it, put this in /etc/udev/rules.d/99-trot.rules:\n"+
			`ACTION=="add", SUBSYSTEM=="usb-serial", DRIVER=="ftdi_sio", ATTR{latency_timer}="1"`,
			"line %s: the adapter holds replies back for up to %d ms, expected 1", line, ms)
	}
}
