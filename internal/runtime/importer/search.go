package importer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/torchscript/archive"
)

// A search stops at these, so that a home folder given by mistake is no long wait. docs/import.md states them.
const (
	maxSearchDepth   = 8
	maxSearchEntries = 50_000
	maxSearchFiles   = 200 // models, and as many configs
)

// search looks through all that lies below the folders, for the model or the config that the usual places lack.
func (f *found) search(folders []string) error {
	hasModel := slices.ContainsFunc(f.checkpoints, isScript)
	if len(f.models) > 0 || hasModel && len(f.configs) > 0 {
		return nil
	}
	below := new(found)
	for _, folder := range folders {
		below.walk(folder)
	}
	if !hasModel {
		f.searched = true
		for _, file := range slices.Concat(below.models, below.checkpoints) {
			f.add(file)
		}
	}
	// A model's own run has its config. Only where that has none may one from elsewhere be meant.
	own := new(found)
	chosen := likeliest(f.candidates(), false, "")
	if runs := slices.Compact(each(chosen, filepath.Dir)); len(runs) == 1 && len(f.namedConfigs) == 0 {
		if err := own.scan(runs[0]); err != nil {
			return err
		}
	}
	if len(own.configs)+len(f.configs) == 0 && len(chosen) > 0 {
		own.configs = below.configs
	}
	for _, file := range own.configs {
		f.add(file)
	}
	return nil
}

// walk follows no link to a folder. It leaves out hidden folders, installed packages and earlier imports.
func (f *found) walk(root string) {
	entries := 0
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, unreadable error) error {
		entries++
		file := filepath.Join(root, name)
		switch {
		case entries > maxSearchEntries:
			return fs.SkipAll
		case unreadable != nil || name == ".":
		case e.IsDir() && (strings.Count(name, "/") >= maxSearchDepth || isForeignFolder(file)):
			return fs.SkipDir
		case isFile(file) && !strings.HasPrefix(e.Name(), "."):
			f.addFound(file)
		}
		return nil //nolint:nilerr // a folder that cannot be read is passed over
	})
}

// addFound keeps the lists short. A log folder has thousands of training checkpoints, and one is enough to name.
func (f *found) addFound(file string) {
	var one found // to tell its kind
	one.add(file)
	switch {
	case one.configs != nil && len(f.configs) >= maxSearchFiles:
	case one.configs == nil && len(f.models)+len(f.checkpoints) >= maxSearchFiles:
	case one.checkpoints != nil && f.checkpoints != nil && errors.Is(torchKind(file), archive.ErrCheckpoint):
	default:
		f.add(file)
	}
}

func isForeignFolder(folder string) bool {
	name := filepath.Base(folder)
	if strings.HasPrefix(name, ".") || slices.Contains([]string{"node_modules", "site-packages", "__MACOSX"}, name) {
		return true
	}
	spec := filepath.Join(folder, config.PolicyFile)
	if !isFile(spec) {
		return false
	}
	head := make([]byte, len(importedMark))
	if f, err := os.Open(spec); err == nil {
		defer f.Close()
		_, _ = f.Read(head) // what cannot be read is no import of ours
	}
	return string(head) == importedMark
}

// importedMark begins each policy.yaml that an import writes.
const importedMark = "# Imported from "

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
