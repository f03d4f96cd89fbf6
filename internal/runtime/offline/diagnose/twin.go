package diagnose

import (
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// PresetOf is the preset that has a logged robot's name, joints and masses, or nil.
func PresetOf(logged *hal.Description) *config.Robot {
	if !slices.Contains(config.RobotPresets(), logged.Name) {
		return nil
	}
	preset, err := config.LoadRobot(logged.Name)
	if err != nil {
		return nil
	}
	sameJoint := func(a, b hal.Joint) bool {
		a.Rest, a.Stand = b.Rest, b.Stand // these follow the policy
		return a == b
	}
	sameBody := func(a, b hal.Body) bool { return a.Name == b.Name && float32(a.Mass) == float32(b.Mass) }
	if !slices.EqualFunc(preset.Joints, logged.Joints, sameJoint) ||
		!slices.EqualFunc(preset.Bodies, logged.Bodies, sameBody) {
		return nil
	}
	return preset
}

// WriteTwin writes a robot.yaml, to be kept in dir, for the robot with the measured flaws in place of any that it had.
// It has no `hardware`: the flaws were measured against ideal motors, so emulated ones would add theirs a second time.
func WriteTwin(w io.Writer, dir string, robot *config.Robot, measured *flaw.Set) error {
	lines, err := bodyOf(robot, dir)
	if err != nil {
		return err
	}
	text := "# For simulation only: the robot as `trot diagnose` measured it.\n" +
		strings.Join(lines, "\n") + "\n" + measured.YAML(robot.JointNames())
	_, err = io.WriteString(w, text)
	return err
}

// bodyOf gives the lines of a robot's file that say how it is built and guarded.
func bodyOf(robot *config.Robot, dir string) (lines []string, err error) {
	if slices.Contains(config.RobotPresets(), robot.Source) {
		return []string{"format: 1", "base: " + robot.Source}, nil
	}
	if config.IsURDF(robot.Source) {
		return []string{"format: 1", urdfLine(robot.Source, dir)}, nil
	}
	file, err := yamlfile.Load(robot.Source)
	if err != nil {
		return nil, err
	}
	for _, entry := range file.Entries() {
		key := entry.Key()
		switch {
		case key == "hardware" || key == flaw.Section || !entry.Present():
		case key == "urdf" && !filepath.IsAbs(entry.Text()):
			lines = append(lines, urdfLine(filepath.Join(filepath.Dir(robot.Source), entry.Text()), dir))
		default:
			lines = append(lines, key+": "+flow(entry))
		}
	}
	return lines, file.Err()
}

// urdfLine names a URDF from another folder.
func urdfLine(path, dir string) string {
	if filepath.Dir(path) == filepath.Clean(dir) {
		path = filepath.Base(path)
	} else if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return "urdf: " + yamlfile.Quote(path)
}

// flow is a value as one line of YAML.
func flow(n *yamlfile.Node) string {
	var parts []string
	switch {
	case !n.Present():
		return "null"
	case n.IsMap():
		for _, entry := range n.Entries() {
			parts = append(parts, yamlfile.Quote(entry.Key())+": "+flow(entry))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.IsList():
		for _, item := range n.Items() {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	if _, err := strconv.ParseFloat(n.Text(), 64); err == nil {
		return n.Text()
	}
	return yamlfile.Quote(n.Text())
}
