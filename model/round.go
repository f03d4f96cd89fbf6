package model

import (
	"fmt"
	"path/filepath"

	"github.com/trotrt/trot/model/internal/decode"
)

// RoundWeights returns the files of the model at path, by the names that [Model.Files] gives, with the weights
// of its products rounded to the nearest float16. It writes nothing. The tensors keep their types, but [Load]
// stores such weights in 16 bits where that is faster.
//
// Biases and other constants are not rounded. Nor is a tensor outside the range of float16, which gets a warning.
func RoundWeights(path string) (files map[string][]byte, warnings []string, err error) {
	rounded, err := decode.Round(anyFile{}, path, folder(filepath.Dir(path)))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	files = rounded.External
	files[filepath.Base(path)] = rounded.Model
	return files, rounded.Warnings, nil
}
