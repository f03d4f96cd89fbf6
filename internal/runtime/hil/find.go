package hil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/yamlfile"
)

// LoadAll reads scenario files and folders of them, and reports the mistakes of all.
func LoadAll(paths []string, d Defaults) (scenarios []*Scenario, err error) {
	var files []string
	for _, path := range paths {
		found, err := find(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	var mistakes []error
	for _, file := range files {
		s, err := Load(file, d)
		// A mistake in a robot that they share is the same for each.
		if err != nil && !slices.ContainsFunc(mistakes, func(e error) bool { return e.Error() == err.Error() }) {
			mistakes = append(mistakes, err)
		}
		scenarios = append(scenarios, s)
	}
	if mistakes != nil {
		return nil, errors.Join(mistakes...)
	}
	return scenarios, nil
}

func find(path string) (files []string, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s does not exist; give a scenario's YAML file, or a folder of them", path)
	case err != nil:
		return nil, err
	case !info.IsDir() && isRobotOrPolicy(path):
		return nil, fmt.Errorf("%s is a robot or a policy, not a scenario; "+
			"name it in one, or with --robot or --policy", path)
	case !info.IsDir():
		return []string{path}, nil
	}

	// The separator makes WalkDir follow a link to the folder itself.
	top := path + string(filepath.Separator)
	err = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == top {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		ext := strings.ToLower(filepath.Ext(file))
		switch {
		case entry.IsDir() && hidden:
			return filepath.SkipDir
		case !entry.IsDir() && !hidden && (ext == ".yaml" || ext == ".yml") && !isRobotOrPolicy(file):
			files = append(files, file)
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s holds no scenario, that is, no .yaml or .yml file other than robots and policies", path)
	}
	return files, err
}

// isRobotOrPolicy goes by a file's keys. What is in doubt counts as a scenario, so that a broken one is not passed
// over.
func isRobotOrPolicy(file string) bool {
	root, err := yamlfile.Load(file)
	if err != nil || !root.IsMap() {
		return false
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return root.Get(key).Present() })
	}
	return has("base", "urdf", "joints", "networks") && !has("timeline", "expect", "refused", "duration_s")
}
