package calibrate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// maxBackups only ends the search for a free name.
const maxBackups = 10000

// maxRewrites bounds the rounds in which a draft settles. Another round is needed when a joint's new bus has another
// gear, or when an edited value had aliases.
const maxRewrites = 4

// CheckFile finds what would keep the results from being saved, before the user has done the work.
func CheckFile(robot *config.Robot) error {
	if slices.Contains(config.RobotPresets(), robot.Source) {
		return fmt.Errorf("%[1]s is a preset, and the results need a file; "+
			"write a robot.yaml with `format: 1` and `base: %[1]s`, and give that", robot.Source)
	}
	data, err := os.ReadFile(robot.Source)
	if err != nil {
		return err
	}
	if _, err := rewrite(robot.Source, data, stated(robot), nil); err != nil {
		return err
	}

	path, err := filepath.EvalSymlinks(robot.Source)
	if err != nil {
		return err
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".trot-")
	if err != nil {
		return fmt.Errorf("the results could not be saved beside %s (%w); copy it to a folder of your own",
			path, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// rewrite sets each wanted value that differs from what the file has. With has nil, it sets them all.
func rewrite(path string, data []byte, wanted, has []setting) (_ []byte, err error) {
	for i, s := range wanted {
		if has != nil && agree(has[i], s) {
			continue
		}
		if data, err = yamlfile.Set(path, data, s.path, s.values...); err != nil {
			return data, err
		}
	}
	return data, nil
}

// Draft is a robot.yaml with the findings in it, which loads, and has not been saved.
type Draft struct {
	Changes       []Change
	path          string
	before, after []byte
}

// Draft reads the file anew, so that what the user edited meanwhile stays. Even after an error, it has the Changes.
func (f *Findings) Draft() (*Draft, error) {
	d := &Draft{Changes: f.changes(f.wanted(f.robot)), path: f.robot.Source}
	var err error
	if d.before, err = os.ReadFile(d.path); err != nil {
		return d, err
	}
	d.after = d.before
	for range maxRewrites {
		file, err := config.LoadRobotText(d.path, d.after)
		if err != nil {
			return d, fmt.Errorf("with these changes the file would not load: %w", err)
		}
		sameBuses := len(file.Hardware.BusNames()) == len(f.robot.Hardware.BusNames())
		if !slices.Equal(file.JointNames(), f.robot.JointNames()) || !sameBuses {
			return d, fmt.Errorf("%s has other joints or buses than when the calibration began", d.path)
		}

		wanted, has := f.wanted(file), stated(file)
		d.Changes = f.changes(wanted)
		if slices.EqualFunc(wanted, has, agree) {
			return d, nil
		}
		// A bridge's default motors hold only while the file lists none.
		if root, err := yamlfile.Parse(d.path, d.after); err == nil && !root.Get("hardware", "motors").Present() {
			has = nil
		}
		if d.after, err = rewrite(d.path, d.after, wanted, has); err != nil {
			return d, err
		}
	}
	return d, fmt.Errorf("%s does not read back as it was written", d.path)
}

// Save keeps the old file under a new name, which it returns, and then replaces it whole.
func (d *Draft) Save() (backup string, err error) {
	path, err := filepath.EvalSymlinks(d.path)
	if err != nil {
		return "", err
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, d.before) {
		return "", errors.Join(err, fmt.Errorf("%s changed while you were asked", d.path))
	}

	write := func(path string, replace bool, data []byte) error {
		return atomicfile.Write(path, replace, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	}
	err = fs.ErrExist
	for n := 1; errors.Is(err, fs.ErrExist) && n <= maxBackups; n++ {
		backup = fmt.Sprintf("%s.%d.bak", path, n)
		err = write(backup, false, d.before)
	}
	if err != nil {
		return "", err
	}
	return backup, write(path, true, d.after)
}
