package port

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var ttyIndex = regexp.MustCompile(`(?m)^tty-index:\s*(\d+)`)

// holderWarnings names each other process that has the port open. Neither the lock nor TIOCEXCL keeps out one
// that was there first. Only root sees the processes of other users.
func holderWarnings(path string) (warnings []string) {
	device, err := filepath.EvalSymlinks(path)
	if err == nil {
		device, err = filepath.Abs(device)
	}
	if err != nil {
		return nil
	}
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, dir := range processes {
		pid := filepath.Base(dir)
		if pid == strconv.Itoa(os.Getpid()) || !intrudes(dir, device) {
			continue
		}
		name, _ := os.ReadFile(filepath.Join(dir, "comm")) // the id is enough
		warnings = append(warnings, fmt.Sprintf("serial port %s is also open in process %s (%q), "+
			"which may take replies or write to the robot; stop that program",
			path, pid, strings.TrimSpace(string(name))))
	}
	return warnings
}

// intrudes reports whether the process has the device open, and is not the one that serves it as a pty.
func intrudes(process, device string) bool {
	files, _ := os.ReadDir(filepath.Join(process, "fd")) // it has ended, or is not ours to see
	holds := false
	for _, f := range files {
		// Reading the link cannot block, as a stat of a file on a dead network can.
		target, _ := os.Readlink(filepath.Join(process, "fd", f.Name()))
		if filepath.Base(target) == "ptmx" && serves(filepath.Join(process, "fdinfo", f.Name()), device) {
			return false
		}
		holds = holds || target == device
	}
	return holds
}

// serves reports whether a pty's master leads to the device. Where the kernel does not say, any master may.
func serves(fdinfo, device string) bool {
	index, isPty := strings.CutPrefix(device, "/dev/pts/")
	text, _ := os.ReadFile(fdinfo)
	stated := ttyIndex.FindSubmatch(text)
	return isPty && (stated == nil || string(stated[1]) == index)
}
