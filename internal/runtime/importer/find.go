package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// found is the files among and around the sources.
type found struct {
	models, configs []string
	namedModels     bool     // the user gave the models, not their folder
	namedConfigs    []string // likewise
	checkpoints     []string // PyTorch's files: TorchScript, and those of training
	searched        bool     // the usual places had no model, so these are from all the folders below
	passedOver      []string // the models that were not chosen
	choice          string   // the warning that says so
}

// runFolders are where frameworks keep a run's files.
var runFolders = []string{".", "params", "exported", "io_descriptors", "checkpoints"}

// find gathers the models and configs that the sources name, and those that lie with them.
func find(sources []string) (*found, error) {
	f, around := new(found), new(found)
	var folders []string
	for _, source := range sources {
		info, err := os.Stat(source)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s does not exist; give a training run's folder, or a model", source)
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

	f.models = append(f.models, f.checkpoints...)
	namedFolders := slices.Clone(folders)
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
	if f.namedModels || len(namedFolders) == 0 {
		return f, nil
	}
	return f, f.search(namedFolders)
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
		if isFile(file) && !strings.HasPrefix(e.Name(), ".") {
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
	case ".pt", ".pth", ".jit", ".torchscript":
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
