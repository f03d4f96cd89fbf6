package mujoco

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

// Program is the child's name.
const Program = "trot-mujoco"

// A child that stays silent this long is ended. Scenes with many meshes load slowly.
const (
	loadTimeout = 2 * time.Minute
	stepTimeout = 20 * time.Second
)

// Engine is the parent's end.
type Engine struct {
	link     *link
	child    *exec.Cmd
	to       io.WriteCloser
	from     *bufio.Reader
	stderr   head
	watchdog *time.Timer
	wait     func() error
	revision int // the child's
}

// maxHead, in bytes, is enough for a loader's error, and keeps a crash's stack out of the message.
const maxHead = 1000

// head keeps the start of what the child says, which is where a loader or a crash names the cause.
type head struct{ text []byte }

func (h *head) Write(p []byte) (int, error) {
	h.text = append(h.text, p[:min(len(p), maxHead-len(h.text))]...)
	return len(p), nil
}

// find looks beside this program, and then on PATH.
func find() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), Program)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(Program)
	if err != nil {
		return "", fmt.Errorf("a scene needs the program %s, which is neither beside trot nor on PATH\n"+
			"  build it with `make -C cmd/%[1]s MUJOCO=DIR`, where DIR holds MuJoCo 3's lib and include", Program)
	}
	return path, nil
}

// Start loads an MJCF scene, in which the robot's joints are found by name. It fills in the setup's Joints and Feet.
func Start(desc *hal.Description, setup Setup) (*Engine, error) {
	if err := desc.Validate(); err != nil {
		return nil, err
	}
	info, err := os.Stat(setup.Scene)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; the scene is an MJCF file", setup.Scene)
	}
	program, err := find()
	if err != nil {
		return nil, err
	}

	e := &Engine{link: newLink(len(desc.Joints), new(physics.State))}
	if err := e.launch(program); err != nil {
		return nil, err
	}
	e.watchdog = time.AfterFunc(loadTimeout, func() { _ = e.child.Process.Kill() })
	defer e.watchdog.Stop()
	if err := e.greet(desc, setup); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// launch starts the child, with a pipe each way.
func (e *Engine) launch(program string) error {
	e.child = exec.Command(program, "serve")
	e.child.Stderr = &e.stderr
	e.child.WaitDelay = time.Second
	detach(e.child)
	to, err := e.child.StdinPipe()
	if err != nil {
		return err
	}
	from, err := e.child.StdoutPipe()
	if err != nil {
		return err
	}
	e.to, e.from = to, bufio.NewReader(from)
	e.wait = sync.OnceValue(e.child.Wait)
	return e.child.Start()
}

func (e *Engine) greet(desc *hal.Description, setup Setup) error {
	h := hello{Format: protocolVersion, Setup: setup}
	h.Joints = desc.Joints
	for _, f := range desc.Feet {
		h.Feet = append(h.Feet, desc.Bodies[f.Body].Joint)
	}
	if json.NewEncoder(e.to).Encode(h) != nil {
		return e.lost()
	}
	var w welcome
	line, err := e.from.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &w) != nil {
		return e.lost()
	}
	if w.Error != "" {
		return fmt.Errorf("%s: %s", setup.Scene, w.Error)
	}

	e.revision = w.Revision
	if len(setup.Armature) > 0 && e.revision < revisionHeights {
		return tooOld("take the policy's armature")
	}
	flawed := len(setup.JointFriction) > 0 || setup.Payload > 0 || setup.FloorFriction > 0
	if flawed && e.revision < revisionFlaws {
		return tooOld("add a payload or change friction")
	}
	return e.readReply()
}

func tooOld(to string) error {
	return fmt.Errorf("this %s is too old to %s; build it again from trot's version", Program, to)
}

// Heights casts a ray down at each x and y.
func (e *Engine) Heights(at [][2]float64, heights []float64) error {
	if e.revision < revisionHeights {
		return tooOld("measure the ground")
	}
	e.watchdog.Reset(stepTimeout)
	defer e.watchdog.Stop()
	l := e.link
	for len(at) > 0 {
		count := copy(l.points[:], at)
		if e.askHeights(count) != nil {
			return e.lost()
		}
		copy(heights, l.heights[:count])
		at, heights = at[count:], heights[count:]
	}
	return nil
}

// askHeights has the child measure the link's first count points.
func (e *Engine) askHeights(count int) error {
	l := e.link
	l.dt = -float64(count)
	if err := l.send(e.to, l.request); err != nil {
		return err
	}
	if err := l.send(e.to, l.question[:2*count]); err != nil {
		return err
	}
	return l.receive(e.from, l.answer[:count])
}

// State is the robot now.
func (e *Engine) State() *physics.State { return e.link.state }

// Step advances by dt seconds, in steps no longer than the scene's own.
func (e *Engine) Step(cmd *hal.Command, dt float64) error {
	l := e.link
	l.dt = dt
	for k, field := range commandFields(cmd) {
		for i := range l.joints {
			l.command[k][i] = float64(field[i])
		}
	}
	e.watchdog.Reset(stepTimeout)
	defer e.watchdog.Stop()
	if l.send(e.to, l.request) != nil {
		return e.lost()
	}
	return e.readReply()
}

func (e *Engine) readReply() error {
	l := e.link
	if l.receive(e.from, l.reply) != nil {
		return e.lost()
	}
	l.state.BaseTouches = l.touches != 0
	if l.diverged != 0 {
		return errors.New("the MuJoCo simulation diverged; try a shorter timestep or more armature in the scene")
	}
	return nil
}

// lost ends a child that has stopped answering, and says what is known of the cause.
func (e *Engine) lost() error {
	status := "it gave no answer"
	if err := e.Close(); err != nil {
		status = err.Error()
	}
	e.wait = func() error { return nil } // this error says it, so Close need not
	text := fmt.Sprintf("%s stopped (%s)\n  %s", Program, status, bytes.TrimSpace(e.stderr.text))
	return errors.New(strings.TrimSpace(text))
}

// Close ends the child.
func (e *Engine) Close() error {
	e.to.Close()
	e.watchdog.Reset(stepTimeout)
	defer e.watchdog.Stop()
	return e.wait()
}
