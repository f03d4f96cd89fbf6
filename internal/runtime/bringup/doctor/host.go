package doctor

import (
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/trotrt/trot/internal/runtime/realtime"
)

// The numbers of the Linux capabilities that lift the limits on locked memory and on priority.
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
	maxPriority, _ := strconv.Atoi(priority)
	wanted := realtime.Default.Priority
	var lacks []string
	if caps>>capSysNice&1 == 0 && priority != "unlimited" && maxPriority < wanted {
		lacks = append(lacks, fmt.Sprintf("take real-time priority %d (the limit is %d)", wanted, maxPriority))
	}
	if caps>>capIPCLock&1 == 0 && e.field("proc/self/limits", "Max locked memory") != "unlimited" {
		lacks = append(lacks, "lock memory")
	}

	cpus := e.field("proc/self/status", "Cpus_allowed_list:")
	switch {
	case lacks != nil:
		const fix = "add the lines `USER - rtprio 90` and `USER - memlock unlimited` to /etc/security/limits.conf, " +
			"with your name for USER, and log in again"
		e.warn("realtime", fix, "this user may not %s, so ticks may be late under load", strings.Join(lacks, " or "))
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
			e.warn("governor", "echo performance | sudo tee /"+pattern,
				"the CPU governor is %s, which slows a CPU that sleeps between ticks", name)
			return
		}
	}
	if files == nil {
		e.ok("governor", "no governor changes the CPU's speed")
	} else {
		e.ok("governor", "the CPU governor is performance")
	}
}
