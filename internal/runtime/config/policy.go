package config

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

const (
	// PolicyFile is the file that makes a folder a policy.
	PolicyFile = "policy.yaml"
	// PolicyFormat is the newest version of that file.
	PolicyFormat = 1
	// Demo names the built-in policy and the built-in robot that it drives.
	Demo = "demo"
)

//go:embed builtin/policies
var builtinPolicies embed.FS

// LoadPolicy loads a policy folder, or the YAML file in one. "demo" is the
// built-in policy, unless a policy folder of that name exists.
func LoadPolicy(path string) (*policy.Policy, error) {
	p, _, err := LoadPolicyWithBlanks(path)
	return p, err
}

// LoadPolicyWithBlanks also gives a warning for each key that the file gives no value.
func LoadPolicyWithBlanks(path string) (p *policy.Policy, blanks []string, err error) {
	file := path
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		file = filepath.Join(path, PolicyFile)
		_, err = os.Stat(file)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s has no %s; make one with `trot import %s -o DIR`", path, PolicyFile, path)
		}
	}
	ext := strings.ToLower(filepath.Ext(file))
	switch {
	case path == Demo && (err != nil || !info.IsDir()):
		p, err = DemoPolicy()
		return p, nil, err
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("policy %s does not exist; give a folder that `trot import` made, or `demo`", path)
	case err != nil:
		return nil, nil, err
	case ext != ".yaml" && ext != ".yml":
		return nil, nil, fmt.Errorf("%s is not a policy folder; make one from a model with `trot import`", path)
	}

	root, err := yamlfile.Load(file)
	if err != nil {
		return nil, nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, nil, err
	}
	p, err = BuildPolicy(root, filepath.Base(dir), os.DirFS(dir))
	if err != nil {
		return nil, nil, err
	}
	return p, root.Blanks(), nil
}

// DemoPolicy loads the built-in policy.
func DemoPolicy() (*policy.Policy, error) {
	fsys, err := fs.Sub(builtinPolicies, "builtin/policies/"+Demo)
	if err != nil {
		return nil, err
	}
	text, err := fs.ReadFile(fsys, PolicyFile)
	if err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(PolicyFile, text)
	if err != nil {
		return nil, err
	}
	return BuildPolicy(root, Demo, fsys)
}

// BuildPolicy loads a parsed policy.yaml whose models are in fsys; name applies where the file gives none.
func BuildPolicy(root *yamlfile.Node, name string, fsys fs.FS) (*policy.Policy, error) {
	spec := readSpec(root, name)
	if err := root.Err(); err != nil {
		return nil, err
	}
	p, err := policy.New(spec, fsys)
	var mistake *policy.Error
	if errors.As(err, &mistake) {
		return nil, fmt.Errorf("%s: %w", root.WhereIs(mistake.Field), mistake.Err)
	}
	return p, err
}
