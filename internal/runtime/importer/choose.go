package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/torchscript/archive"
)

// openModels loads the one model, or the two of a chain. wanted is the file that the config names, if it does.
func (d *draft) openModels(chained bool, wanted string) error {
	files := d.models
	if !d.namedModels {
		files = d.choose(chained, strings.ReplaceAll(wanted, `\`, "/"))
	}
	kind := "ONNX files"
	if slices.ContainsFunc(files, func(file string) bool { return !isONNX(file) }) {
		kind = "models"
	}
	switch {
	case len(files) == 0 && len(d.checkpoints) > 0:
		return safetext.Errorf("there is no ONNX or TorchScript file in %s; %s: %w",
			list(d.Sources), d.shortPath(d.checkpoints[len(d.checkpoints)-1]), archive.ErrCheckpoint)
	case len(files) == 0:
		return safetext.Errorf("there is no ONNX file in %s, and no TorchScript; add the model as another source",
			list(d.Sources))
	case chained && len(files) != 2:
		return safetext.Errorf("%s takes two ONNX files or two of TorchScript, "+
			"the adaptation module and the body; found %d: %s", d.source, len(files), list(files))
	case !chained && len(files) > 1:
		return safetext.Errorf("found %d %s, expected one: %s\n"+
			"  add the policy's as a source; a chain of networks is wired in policy.yaml (docs/policies.md)",
			len(files), kind, list(files))
	}
	d.networks = nil
	for _, file := range files {
		n, err := openModel(file, d.Action)
		if err != nil && !isONNX(file) && errors.Is(torchKind(file), archive.ErrOther) {
			return fmt.Errorf("%w\n  the import takes ONNX or TorchScript, as does examples/export/export.py", err)
		}
		if err != nil {
			return err
		}
		d.networks = append(d.networks, n)
	}
	return nil
}

func isONNX(file string) bool { return strings.EqualFold(filepath.Ext(file), ".onnx") }

// torchKind is nil for TorchScript, and else says what the file is. It reads little of it.
func torchKind(file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err == nil {
		_, err = archive.Open(f, info.Size())
	}
	return err
}

func isScript(file string) bool { return torchKind(file) == nil }

// candidates are the models that were found. A damaged file is one, so that no other silently takes its place.
func (f *found) candidates() []string {
	return slices.Concat(f.models, where(f.checkpoints, func(file string) bool {
		return !errors.Is(torchKind(file), archive.ErrCheckpoint)
	}))
}

// choose narrows the models that were found, and says so where the choice was not plain.
func (d *draft) choose(chained bool, wanted string) []string {
	// A reader may choose twice, and only its last choice counts.
	d.warnings = where(d.warnings, func(warning string) bool { return warning != d.choice })

	all := d.candidates()
	files := d.chooseONNX(chained, wanted)
	if files == nil {
		files = likeliest(all, chained, wanted)
	}
	d.passedOver = where(all, func(file string) bool {
		return !slices.Contains(files, file) && (isONNX(file) || isScript(file))
	})
	if len(files) != 1 && (!chained || len(files) != 2) {
		return files
	}

	rivals := where(d.passedOver, func(file string) bool { return isONNX(file) == isONNX(files[0]) })
	switch {
	case wanted != "" && filepath.Base(files[0]) != filepath.Base(wanted):
		why := "the likeliest in the folder"
		switch {
		case len(rivals) == 0 && isONNX(files[0]):
			why = "the folder's only ONNX file"
		case len(d.passedOver) == 0:
			why = "the folder's only model"
		case stem(files[0]) == stem(wanted):
			why = "which has the same name"
		}
		d.choice = safetext.Sprintf("the config names %s; taking %s, %s, in its place",
			filepath.Base(wanted), filepath.Base(files[0]), why)
	case wanted == "" && len(rivals) > 0 && (d.searched || !isONNX(files[0])):
		d.choice = safetext.Sprintf("taking %s, not %s; to import another, add it as a source",
			d.shortList(files), d.shortList(rivals))
	default:
		return files
	}
	d.warnings = append(d.warnings, d.choice)
	return files
}

// chooseONNX is the ONNX files in a run's usual places, which win over all else, or nil if they do not settle it.
// Of several it takes the one that the config names, or that the framework exported.
func (d *draft) chooseONNX(chained bool, wanted string) []string {
	if d.searched || len(d.models) == 0 {
		return nil
	}
	named := func(file string) bool { return wanted != "" && stem(file) == stem(wanted) }
	files := d.models
	for _, file := range d.models {
		exported := strings.HasSuffix(filepath.ToSlash(file), "exported/policy.onnx")
		if !chained && (named(file) || wanted == "" && exported) {
			files = []string{file}
		}
	}
	if len(files) > 1 && !chained && slices.ContainsFunc(d.checkpoints, named) {
		return nil
	}
	return files
}

// likeliest narrows files by one preference after another. One that no file meets is passed over.
func likeliest(files []string, chained bool, wanted string) []string {
	prefer := func(meets func(file string) bool) {
		if kept := where(files, meets); len(kept) > 0 {
			files = kept
		}
	}
	name := func(file string) string { return strings.ToLower(stem(file)) }
	// A config's path begins on its author's machine, so as much of its end counts as matches.
	parts := strings.Split(withoutExtension(wanted), "/")
	for i := len(parts) - 1; i >= 0 && wanted != ""; i-- {
		end := "/" + strings.Join(parts[i:], "/")
		prefer(func(file string) bool { return strings.HasSuffix("/"+withoutExtension(file), end) })
	}
	hasONNX := each(where(files, isONNX), filepath.Dir)
	prefer(func(file string) bool { return isONNX(file) || !slices.Contains(hasONNX, filepath.Dir(file)) })
	if chained {
		prefer(func(file string) bool {
			return strings.Contains(name(file), "adaptation") || strings.Contains(name(file), "body")
		})
	}
	prefer(func(file string) bool { return strings.Contains("/"+filepath.ToSlash(file), "/exported/") })
	if !chained {
		prefer(func(file string) bool { return strings.HasPrefix(name(file), "policy") })
		prefer(func(file string) bool { return name(file) == "policy" })
	}
	prefer(func(file string) bool { return strings.HasSuffix(name(file), "latest") })
	if !chained {
		prefer(func(file string) bool { return isONNX(file) || isScript(file) })
	}
	return files
}

// withoutExtension also puts the path in lower case, and gives it forward slashes.
func withoutExtension(file string) string {
	return strings.ToLower(filepath.ToSlash(strings.TrimSuffix(file, filepath.Ext(file))))
}

// shortPath is a file's path within the source that holds it, or else its name.
func (d *draft) shortPath(file string) string {
	for _, source := range d.Sources {
		if short, err := filepath.Rel(source, file); err == nil && short != "." && filepath.IsLocal(short) {
			return filepath.ToSlash(short)
		}
	}
	return filepath.Base(file)
}

func (d *draft) shortList(files []string) string {
	const most = 4 // keeps a message to about a line
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", list(each(files[:most-1], d.shortPath)), len(files)-most+1)
	}
	return list(each(files, d.shortPath))
}
