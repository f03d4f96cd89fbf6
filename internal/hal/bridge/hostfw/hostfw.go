// Package hostfw runs the firmware's host port, which `make -C firmware host` builds, as a child process.
package hostfw

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/spawn"
)

const (
	program = "trot-firmware"
	// The timeouts only keep a program that hangs from holding Trot, so they are generous.
	startTimeout = 10 * time.Second
	stopTimeout  = 2 * time.Second
)

// ErrNotBuilt means that Find found no firmware.
var ErrNotBuilt = errors.New("the host firmware is not built; " +
	"run `make -C firmware host` in Trot's checkout, or put " + program + " on PATH")

// Find looks for the program in firmware/build under the current folder, and then on PATH.
func Find() (string, error) {
	for _, name := range []string{filepath.Join("firmware", "build", program), program} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotBuilt
}

// Config says what to run, and on which ttys.
type Config struct {
	// Binary is the program. Empty means what Find finds.
	Binary string
	// Buses are 1 to 4 motor buses, in the order of bridge.Motor.Bus.
	Buses []string
	// IMU is a WitMotion IMU.
	IMU string
}

// Firmware is the running program.
type Firmware struct {
	// Port is the tty for bridge.Open.
	Port string

	process *os.Process
	done    chan struct{}
	err     error // set before done closes
}

// Start runs the firmware, and returns once its port is there. The firmware ends with this process.
func Start(c Config) (*Firmware, error) {
	if c.Binary == "" {
		found, err := Find()
		if err != nil {
			return nil, err
		}
		c.Binary = found
	}
	cmd := exec.Command(c.Binary, "--imu", c.IMU)
	for _, bus := range c.Buses {
		cmd.Args = append(cmd.Args, "--bus", bus)
	}
	if err := tieToParent(cmd); err != nil {
		return nil, err
	}

	f := &Firmware{done: make(chan struct{})}
	started, port := make(chan error), make(chan string, 1)
	spawn.Go(func() { f.run(cmd, started, port) })
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting the host firmware: %w", err)
	}
	select {
	case f.Port = <-port:
	case <-time.After(startTimeout):
	}
	if f.Port == "" {
		return nil, errors.Join(fmt.Errorf("%s did not print its port", c.Binary), f.Close())
	}
	return f, nil
}

// run lasts as long as the program does. It sends whether that started, and then the first line that it printed.
func (f *Firmware) run(cmd *exec.Cmd, started chan<- error, port chan<- string) {
	// The child is tied to the thread that starts it, which must therefore last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(f.done)

	var stderr bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &stderr, stopTimeout
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	f.process = cmd.Process
	started <- err
	if err != nil {
		return
	}

	lines := bufio.NewScanner(stdout)
	lines.Scan()
	port <- lines.Text()
	if err := cmd.Wait(); err != nil {
		f.err = fmt.Errorf("the host firmware ended with %w: %s", err, strings.TrimSpace(stderr.String()))
	}
}

// SetStop opens or closes the emergency-stop circuit. It starts closed.
func (f *Firmware) SetStop(open bool) error { return f.process.Signal(stopSignal(open)) }

// Close ends the firmware, which first tells every motor to damp. It reports an earlier crash too.
func (f *Firmware) Close() error {
	_ = f.process.Signal(os.Interrupt) // fails only if it has ended
	select {
	case <-f.done:
	case <-time.After(stopTimeout):
		_ = f.process.Kill()
		<-f.done
	}
	return f.err
}
