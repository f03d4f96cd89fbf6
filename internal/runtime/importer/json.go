package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trotrt/trot/internal/yamlfile"
)

// maxJSONBytes leaves room for three million weights, written out as text.
const maxJSONBytes = 64 << 20

// parseConfig reads a YAML or JSON file. A JSON file may hold a network's `layers` too, which are returned apart:
// they are far over the limits of a config.
func parseConfig(path string) (root *yamlfile.Node, layers json.RawMessage, err error) {
	if !isJSON(path) {
		root, err = yamlfile.Load(path)
		return root, nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	text := transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(text, maxJSONBytes+1))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return parseJSON(path, data)
}

func isJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

func parseJSON(path string, data []byte) (root *yamlfile.Node, layers json.RawMessage, err error) {
	if len(data) > maxJSONBytes {
		return nil, nil, fmt.Errorf("%s: the file is over the limit of %d MiB", path, maxJSONBytes>>20)
	}
	var top struct {
		Layers json.RawMessage `json:"layers"`
	}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(data, &top), &syntax) {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, nil, fmt.Errorf("%s:%d: this is not valid JSON: %w", path, line, syntax)
	}
	if bytes.HasPrefix(top.Layers, []byte("[")) {
		data = bytes.Replace(data, top.Layers, []byte("[]"), 1)
	}
	// JSON is YAML, but for its tabs, which can only stand between values.
	root, err = yamlfile.Parse(path, bytes.ReplaceAll(data, []byte("\t"), []byte(" ")))
	return root, top.Layers, err
}
