package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/safetext"
)

// found is the files among and around the sources.
type found struct {
	models, configs []string
	namedModels     bool     // the user gave the models, not their folder
	namedConfigs    []string // likewise
	checkpoints     []string // PyTorch files, which we cannot read
}

// runFolders are where frameworks keep a run's files.
var runFolders = []string{".", "params", "exported", "io_descriptors", "checkpoints"}

func find(sources []string) (*found, error) {
	f, around := new(found), new(found)
	var folders []string
	for _, source := range sources {
		info, err := os.Stat(source)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s does not exist; give a training run's folder, or an ONNX file", source)
		case err != nil:
			return nil, err
		case info.IsDir():
			folders = append(folders, source)
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is neither a folder nor an ordinary file", source)
		case !f.add(source):
			f.models = append(f.models, source) // the model loader says what it is
		}
	}
	if len(f.checkpoints) > 0 {
		return nil, errTorch(f.checkpoints[0])
	}
	f.namedModels, f.namedConfigs = len(f.models) > 0, slices.Clone(f.configs)
	// A config has its companions beside it, and so has a model that comes alone.
	for _, file := range f.configs {
		folders = append(folders, filepath.Dir(file))
	}
	if len(folders) == 0 {
		folders = append(folders, filepath.Dir(f.models[0]))
	}
	for _, folder := range folders {
		if err := around.scan(folder); err != nil {
			return nil, err
		}
	}
	if !f.namedModels {
		f.models = around.models
	}
	f.checkpoints = around.checkpoints
	for _, file := range around.configs {
		f.add(file)
	}
	return f, nil
}

// scan adds the files of the run that folder is, or is a part of.
func (f *found) scan(folder string) error {
	if _, err := os.ReadDir(folder); err != nil {
		return err
	}
	folders := []string{folder}
	if abs, err := filepath.Abs(folder); err == nil && slices.Contains(runFolders, filepath.Base(abs)) {
		folders = append(folders, filepath.Join(folder, ".."))
	}
	for _, run := range folders {
		for _, sub := range runFolders {
			f.addFolder(filepath.Join(run, sub))
		}
	}
	return nil
}

// addFolder adds the files that lie in a folder, if that exists.
func (f *found) addFolder(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		file := filepath.Join(folder, e.Name())
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(e.Name(), ".") {
			f.add(file)
		}
	}
}

// add reports whether the file is of a kind that matters.
func (f *found) add(file string) bool {
	var into *[]string
	switch strings.ToLower(filepath.Ext(file)) {
	case ".onnx":
		into = &f.models
	case ".yaml", ".yml", ".json":
		into = &f.configs
	case ".pt", ".pth", ".jit":
		into = &f.checkpoints
	default:
		return false
	}
	if !slices.ContainsFunc(*into, func(other string) bool { return sameFile(file, other) }) {
		*into = append(*into, file)
	}
	return true
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

func errTorch(file string) error {
	return fmt.Errorf("%s is a PyTorch file, and Trot runs ONNX\n"+
		"  convert TorchScript with examples/export/export.py; for a training checkpoint, run the framework's play script, which exports one", file)
}

// openModels loads the one model, or the two of a chain. wanted is the file that the config names, if it does.
func (d *draft) openModels(chained bool, wanted string) error {
	files := d.models
	if !d.namedModels && !chained {
		files = d.choose(wanted)
	}
	switch {
	case len(files) == 0 && len(d.checkpoints) > 0:
		return safetext.Errorf("there is no ONNX file in %s: %w",
			list(d.Sources), errTorch(d.checkpoints[len(d.checkpoints)-1]))
	case len(files) == 0:
		return safetext.Errorf("there is no ONNX file in %s or under exported/; add the model as another source",
			list(d.Sources))
	case chained && len(files) != 2:
		return safetext.Errorf("%s takes two ONNX files, the adaptation module and the body; found %d: %s",
			d.source, len(files), list(files))
	case !chained && len(files) > 1:
		return safetext.Errorf("found %d ONNX files, "+
			"expected one: %s\n  add the policy's as a source; a chain of networks is wired in policy.yaml (docs/policies.md)", len(files), list(files))
	}
	d.networks = nil
	for _, file := range files {
		n, err := openNetwork(file, d.Action)
		if err != nil {
			return err
		}
		d.networks = append(d.networks, n)
	}
	return nil
}

// choose narrows a folder's models to the one that the config names, or that the framework exported.
func (d *draft) choose(wanted string) []string {
	files := d.models
	for _, file := range d.models {
		if wanted != "" && stem(file) == stem(wanted) || wanted == "" && strings.HasSuffix(filepath.ToSlash(file), "exported/policy.onnx") {
			files = []string{file}
		}
	}
	if len(files) == 1 && wanted != "" && filepath.Base(files[0]) != filepath.Base(wanted) {
		why := "which has the same name"
		if len(d.models) == 1 {
			why = "the folder's only ONNX file"
		}
		d.warnf("the config names %s; taking %s, %s, in its place", wanted, filepath.Base(files[0]), why)
	}
	return files
}
