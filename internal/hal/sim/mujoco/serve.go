package mujoco

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

// Scene is the child's engine, as package sim describes one.
type Scene interface {
	Step(cmd *hal.Command, dt float64) error
	State() *physics.State
	Heights(at [][2]float64, heights []float64) error
	Close() error
}

// Loader opens a scene for a robot.
type Loader func(Setup) (Scene, error)

// Serve is the child's end. It returns when the parent closes the pipe.
func Serve(in io.Reader, out io.Writer, load Loader) error {
	r := bufio.NewReader(in)
	scene, joints, err := accept(r, load)
	if err != nil {
		return json.NewEncoder(out).Encode(welcome{Error: err.Error()})
	}
	defer scene.Close()
	if err := json.NewEncoder(out).Encode(welcome{Revision: revision}); err != nil {
		return err
	}

	l := newLink(joints, scene.State())
	var cmd hal.Command
	for {
		l.touches = 0
		if l.state.BaseTouches {
			l.touches = 1
		}
		if err := l.send(out, l.reply); err != nil {
			return err
		}

		err := l.awaitStep(r, out, scene)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for k, field := range commandFields(&cmd) {
			for i := range joints {
				field[i] = float32(l.command[k][i])
			}
		}
		if scene.Step(&cmd, l.dt) != nil {
			l.diverged = 1
		}
	}
}

// awaitStep answers questions about the ground until a step is asked for.
func (l *link) awaitStep(r io.Reader, w io.Writer, scene Scene) error {
	for {
		if err := l.receive(r, l.request); err != nil || !(l.dt < 0) {
			return err
		}
		count := int(min(-l.dt, maxPoints))
		if err := l.receive(r, l.question[:2*count]); err != nil {
			return err
		}
		if err := scene.Heights(l.points[:count], l.heights[:count]); err != nil {
			return err
		}
		if err := l.send(w, l.answer[:count]); err != nil {
			return err
		}
	}
}

// accept reads the parent's hello, and gives the scene that it names and the number of joints.
func accept(r *bufio.Reader, load Loader) (Scene, int, error) {
	var h hello
	line, err := r.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &h)
	}
	if err != nil || h.Format != protocolVersion || len(h.Joints) > hal.MaxJoints || len(h.Feet) > hal.MaxFeet {
		return nil, 0, fmt.Errorf("%s speaks protocol %d, and trot another; build both from one version",
			Program, protocolVersion)
	}
	scene, err := load(h.Setup)
	return scene, len(h.Joints), err
}
