package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/urdf"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/yamlfile"
)

// Robot is a preset, a robot.yaml or a bare URDF, read and checked.
type Robot struct {
	hal.Description
	// Source is the preset's name or the file's path.
	Source string
	// OrderKnown reports that Joints is in the hardware's order. A URDF's order means nothing.
	OrderKnown bool
	// Limits are the thresholds of the safety rules.
	Limits control.Limits
	// StatedLimits are the keys that have a value under `safety`.
	StatedLimits []string
	// Hardware is how the robot is wired.
	Hardware backend.Hardware
	// Gamepad says what its sticks and buttons do.
	Gamepad gamepad.Layout
	// Flaws are for the simulated robot alone.
	Flaws flaw.Set
	// Blanks warns of each key that the file gives no value.
	Blanks []string
	// Doubts are the figures of its URDF that look like typos.
	Doubts []string

	restStated [hal.MaxJoints]bool
}

// RestDerived reports whether a joint's rest angle was worked out, and not stated.
func (r *Robot) RestDerived() bool { return slices.Contains(r.restStated[:len(r.Joints)], false) }

const robotFormat = 1

var robotKeys = []string{
	"format", "name", "base", "urdf", "joints", "locked", "feet", "sensors", "limits",
	"rest_pose", "stand_pose", "stand_gains", "damping_kd", "armature", "friction", "wheel_radius",
	"safety", "hardware", "gamepad", "factory", flaw.Section,
}

// readSections takes the sections that are not about how the robot is built.
func (r *Robot) readSections(files robotFiles) {
	r.Limits = control.DefaultLimits()
	r.readHardware(files)
	for _, f := range files {
		r.OverrideSafety(f.Get("safety"))
	}
	r.Gamepad = readGamepad(files.get("gamepad"))
	r.Flaws = r.Flaws.Read(files.get(flaw.Section), r.JointNames())
}

// LoadRobot reads a preset by name, a robot.yaml, a folder that holds one, or a bare URDF.
func LoadRobot(nameOrPath string) (*Robot, error) {
	file, err := openRobot(nameOrPath)
	if err != nil {
		return nil, err
	}
	return readRobot(file)
}

// LoadRobotText reads the robot.yaml at path as if it held data.
func LoadRobotText(path string, data []byte) (*Robot, error) {
	file, err := openRobot(path)
	if err == nil {
		file.Node, err = yamlfile.Parse(path, data)
	}
	if err != nil {
		return nil, err
	}
	return readRobot(file)
}

func readRobot(file *robotFile) (*Robot, error) {
	files := robotFiles{file}
	file.Keys(robotKeys...).Format(robotFormat)
	if base := file.Get("base"); base.Present() {
		for _, key := range []string{"urdf", "locked"} {
			if file.Get(key).Present() {
				file.Get(key).Fail("this cannot go with `base`, which brings its own body")
			}
		}
		presets := RobotPresets()
		preset, err := openPreset(presets[base.Choice(presets...)])
		if err != nil {
			return nil, err
		}
		files = robotFiles{preset, file}
	}
	if err := files.err(); err != nil {
		return nil, err
	}
	r := &Robot{Source: file.source}
	if err := r.describe(files); err != nil {
		return nil, err
	}
	r.readSections(files)
	if err := files.err(); err != nil {
		return nil, err
	}
	r.Blanks = file.Blanks()
	return r, nil
}

// robotFile is a robot.yaml. A bare URDF stands as one that names it and says nothing else.
type robotFile struct {
	*yamlfile.Node
	source string
	bare   bool
	// asShipped asks for the hardware under `factory`, if the file states none.
	asShipped bool
	// readURDF finds a file that this one names.
	readURDF func(name string) (path string, data []byte, err error)
}

// robotFiles are the preset that a file starts from, if any, and then the file.
type robotFiles []*robotFile

// get is the value that the last file to give one gives.
func (files robotFiles) get(key string) *yamlfile.Node {
	for _, f := range slices.Backward(files) {
		if n := f.Get(key); n.Present() {
			return n
		}
	}
	return files[len(files)-1].Get(key)
}

func (files robotFiles) err() error {
	return cmp.Or(files[len(files)-1].Err(), files[0].Err())
}

// IsURDF tells a bare URDF from a robot.yaml.
func IsURDF(path string) bool {
	return slices.Contains([]string{".urdf", ".xml", ".xacro"}, strings.ToLower(filepath.Ext(path)))
}

func openRobot(path string) (*robotFile, error) {
	if slices.Contains(RobotPresets(), path) {
		return openPreset(path)
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("robot %q is neither a file nor a preset; give a robot.yaml, a URDF, or one of: %s",
			path, strings.Join(RobotPresets(), ", "))
	}
	if err == nil && info.IsDir() {
		path = filepath.Join(path, "robot.yaml")
	}
	f := &robotFile{source: path}
	if IsURDF(path) {
		f.bare = true
		f.readURDF = func(string) (string, []byte, error) { return readURDFFile(path) }
		f.Node, err = yamlfile.Parse(path, []byte("{format: 1, urdf: itself}"))
	} else {
		f.readURDF = func(name string) (string, []byte, error) {
			if !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(path), name)
			}
			return readURDFFile(name)
		}
		f.Node, err = yamlfile.Load(path)
	}
	return f, err
}

func readURDFFile(path string) (string, []byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return path, nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, urdf.MaxBytes+1))
	return path, data, err
}
