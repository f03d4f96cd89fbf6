package config

import (
	"bytes"
	"embed"
	"path"
	"text/template"

	"github.com/trotrt/trot/internal/yamlfile"
)

//go:embed builtin/robots
var robotPresets embed.FS

const robotPresetDir = "builtin/robots"

// RobotPresets lists the built-in robots.
func RobotPresets() []string {
	entries, _ := robotPresets.ReadDir(robotPresetDir) // embedded, so it is there
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names
}

func openPreset(name string) (*robotFile, error) {
	data, err := robotPresets.ReadFile(path.Join(robotPresetDir, name, "robot.yaml"))
	if err != nil {
		return nil, err
	}
	f := &robotFile{source: name, readURDF: func(file string) (string, []byte, error) {
		data, err := presetURDF(path.Join(robotPresetDir, name, file))
		return path.Join(name, file), data, err
	}}
	f.Node, err = yamlfile.Parse(path.Join(name, "robot.yaml"), data)
	return f, err
}

// presetLeg mirrors the figures of a front left leg: X toward the rear, Y to the right, XY both.
type presetLeg struct {
	Name        string
	Front, Left float64
}

// Hind is the name for a maker who calls the rear legs HL and HR.
func (l presetLeg) Hind() string {
	if l.Front > 0 {
		return l.Name
	}
	return "H" + l.Name[1:]
}

func (l presetLeg) X(v float64) float64  { return v * l.Front }
func (l presetLeg) Y(v float64) float64  { return v * l.Left }
func (l presetLeg) XY(v float64) float64 { return v * l.Front * l.Left }

// presetURDF reads a built-in URDF, which may state one leg as a template for all four.
func presetURDF(file string) ([]byte, error) {
	t, err := template.ParseFS(robotPresets, file)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, []presetLeg{{"FR", 1, -1}, {"FL", 1, 1}, {"RR", -1, -1}, {"RL", -1, 1}})
	return out.Bytes(), err
}
