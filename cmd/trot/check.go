package main

import (
	"errors"
	"os"
)

func init() { register[checkCmd]("check", "Find what can be known to be wrong before a motor moves.") }

type checkCmd struct {
	Path   string `arg:"" optional:"" name:"policy" help:"A policy folder, or an ONNX file."`
	Robot  string `placeholder:"R" help:"A robot to check, alone or with the policy: a preset, a robot.yaml or a URDF."`
	Golden string `placeholder:"FILE.npz" help:"Compare an ONNX file's outputs with those of these cases."`
	modelFlags
}

func (c *checkCmd) Run(con *console) error {
	if c.Path == "" && c.Robot == "" {
		return errors.New("give a policy folder, an ONNX file, or --robot; see `trot check --help`")
	}
	if c.Path != "" && !isPolicy(c.Path) {
		if c.Robot != "" {
			con.warnf("an ONNX file names no joints, so --robot checks nothing; " +
				"make a policy folder with `trot import`, and check that")
		}
		return c.checkModel(con)
	}
	if c.Golden != "" || len(c.Dim) > 0 || len(c.Keep) > 0 {
		return errors.New("--golden, --dim and --keep are for an ONNX file; a policy states them in its policy.yaml")
	}
	if c.Path == "" {
		return c.checkRobot(con)
	}
	return c.checkPolicy(con)
}

// isPolicy tells a policy's folder, file or name from a model file, which may have any name.
func isPolicy(path string) bool {
	ext := extension(path)
	if ext == ".yaml" || ext == ".yml" {
		return true
	}
	info, err := os.Stat(path)
	if err != nil {
		return ext != ".onnx" // the name of a built-in policy, or a mistake that the loader will explain
	}
	return info.IsDir()
}
