package watcher

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// processName is the watcher's argv[0]. The system calls it "exe", so `killall trot` spares it.
const processName = "trot-watcher"

// The pipe carries lines. An empty one is a sign of life, and any other is a Will in JSON.
var signOfLife = []byte("\n")

// Watcher is the second process, as the first sees it. It belongs to one goroutine at a time.
type Watcher struct {
	process  *exec.Cmd
	pipe     int
	unsent   []byte
	nextSign time.Duration
}

// Start starts one that has nothing to send.
func Start() (*Watcher, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(ends[0]), "pipe")
	defer theirs.Close()
	process := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{processName}, Stdin: theirs,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // out of reach of the terminal, and of a kill of our group
	}
	if err := process.Start(); err != nil {
		return nil, errors.Join(err, unix.Close(ends[1]))
	}
	return &Watcher{process: process, pipe: ends[1]}, nil
}

// Entrust replaces the will. It never waits: what the pipe cannot take now goes with the next signs of life.
func (w *Watcher) Entrust(will Will) {
	line, _ := json.Marshal(will) // it holds nothing that could fail
	w.unsent = append(w.unsent, line...)
	w.unsent = append(w.unsent, '\n')
	_ = w.write() // Reassure finds a watcher that has gone
}

// Reassure must be called every few milliseconds. It neither waits nor allocates, and fails if the watcher has gone.
func (w *Watcher) Reassure(now time.Duration) error {
	if now < w.nextSign {
		return nil
	}
	w.nextSign = now + signPeriod
	return w.write()
}

func (w *Watcher) write() error {
	p := signOfLife
	if len(w.unsent) > 0 {
		p = w.unsent
	}
	n, err := unix.Write(w.pipe, p)
	if n > 0 && len(w.unsent) > 0 {
		w.unsent = w.unsent[n:]
	}
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
		return nil
	}
	return err
}

// Dismiss ends the watcher, which sends nothing.
func (w *Watcher) Dismiss() {
	_ = w.process.Process.Kill() // it may have ended
	_ = w.process.Wait()         // which says that it was killed
	_ = unix.Close(w.pipe)
}
