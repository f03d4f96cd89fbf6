package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/yamlfile"
)

// format is a kind of config file. Those that describe a whole policy come first, the most complete at the top.
type format int

const (
	unitreeDeploy format = iota
	isaacDescriptors
	isaacEnv
	rlSarConfig
	rlSarBase
	agentConfig
	mjlabEnv
	gymDeploy
	otherYAML
)

// document is a config file that has been parsed.
type document struct {
	*yamlfile.Node
	path   string
	format format
}

func (doc *document) name() string { return filepath.Base(doc.path) }

// key says where a value came from.
func (doc *document) key(key string) string { return doc.name() + " " + key }

// has is Get(keys...).Present() that takes no offence at a value of another kind on the way.
func has(n *yamlfile.Node, keys ...string) bool {
	for _, key := range keys {
		if !n.IsMap() {
			return false
		}
		n = n.Get(key)
	}
	return n.Present()
}

// identify goes by content, since people rename files.
func identify(root *yamlfile.Node, name string) format {
	var only *yamlfile.Node
	if root.IsMap() && len(root.Entries()) == 1 {
		only = root.Entries()[0]
	}
	switch {
	case has(root, "joint_ids_map") || has(root, "step_dt") && has(root, "observations"):
		return unitreeDeploy
	case has(root, "articulations"):
		return isaacDescriptors
	case has(root, "scene", "entities"):
		return mjlabEnv
	case has(root, "sim") && (has(root, "scene") || has(root, "decimation")):
		return isaacEnv
	case only != nil && (has(only, "observations") || has(only, "model_name") && has(only, "rl_kp")):
		return rlSarConfig
	case only != nil && (has(only, "decimation") || has(only, "num_of_dofs")):
		return rlSarBase
	case root.IsMap() && (name == "agent" || has(root, "clip_actions") || has(root, "num_steps_per_env")):
		return agentConfig
	case has(root, "kps") && has(root, "default_angles"):
		return gymDeploy
	}
	return otherYAML
}

// usualNames are the files that must parse, even when nobody named them.
var usualNames = []string{"deploy", "env", "agent", "config", "base"}

func (d *draft) loadConfig(path string) error {
	root, err := yamlfile.Load(path)
	switch name := strings.ToLower(stem(path)); {
	case err == nil:
		d.documents = append(d.documents, &document{root, path, identify(root, name)})
	case slices.Contains(d.namedConfigs, path) || slices.Contains(usualNames, name) || strings.HasSuffix(name, "descriptors"):
		return err
	default:
		d.warnf("ignored %v", err)
	}
	return nil
}

// companion is the run's file of a format, or nil.
func (d *draft) companion(f format) *document {
	i := slices.IndexFunc(d.documents, func(doc *document) bool { return doc.format == f })
	if i < 0 {
		return nil
	}
	d.used = append(d.used, d.documents[i].path)
	return d.documents[i]
}

func (d *draft) read() error {
	if d.Preset != "" {
		if len(d.namedConfigs) > 0 {
			return fmt.Errorf("--preset takes the place of a config, so %s would be ignored; give one or the other", d.namedConfigs[0])
		}
		return d.readPreset()
	}
	var badEnv error
	for _, path := range d.configs {
		if err := d.loadConfig(path); err != nil && stem(path) == "env" && !slices.Contains(d.namedConfigs, path) {
			badEnv = err
		} else if err != nil {
			return err
		}
	}
	doc, err := d.mainConfig()
	if err != nil {
		return err
	}
	// env.yaml is a dump of Python objects, and only a companion where something else describes the policy.
	if badEnv != nil {
		if doc == nil && (d.openModels(false, "") != nil || d.metadata().list("observation_names") == nil) {
			return badEnv
		}
		d.warnf("ignored %v", badEnv)
	}
	if doc == nil {
		err = d.readMetadata()
	} else {
		d.source, d.used = doc.path, append(d.used, doc.path)
		err = [...]func(*document) error{d.readDeploy, d.readDescriptors, d.readEnv, d.readRLSar}[doc.format](doc)
	}
	for _, doc := range d.documents {
		if err == nil {
			err = doc.Err()
		}
	}
	return err
}

// mainConfig is the file that describes the policy, or nil. One that the user named comes first.
func (d *draft) mainConfig() (*document, error) {
	whole := where(d.documents, func(doc *document) bool { return doc.format <= rlSarConfig })
	named := where(d.documents, func(doc *document) bool { return slices.Contains(d.namedConfigs, doc.path) })
	if i := slices.IndexFunc(named, func(doc *document) bool { return doc.format >= gymDeploy }); i >= 0 {
		return nil, errNoConfig(named[i].path+" is not a config that Trot can import", named)
	}
	if chosen := where(named, func(doc *document) bool { return doc.format <= rlSarConfig }); len(chosen) > 0 {
		whole = chosen
	}
	slices.SortStableFunc(whole, func(a, b *document) int { return int(a.format - b.format) })
	switch {
	case len(whole) == 0:
		return nil, nil
	case len(whole) > 1 && whole[0].format == whole[1].format:
		return nil, fmt.Errorf("both %s and %s describe a policy; add the right one as a source", whole[0].path, whole[1].path)
	}
	return whole[0], nil
}

func errNoConfig(what string, seen []*document) error {
	for _, doc := range seen {
		switch doc.format {
		case gymDeploy:
			what += "\n  " + doc.name() + " is unitree_rl_gym's, which does not record the observation's terms"
		case rlSarBase:
			what += "\n  " + doc.name() + " is rl_sar's file for a robot; give the folder of one of its policies, which holds config.yaml"
		}
	}
	return errors.New(what + "\n  Trot reads Unitree's deploy.yaml, Isaac Lab's env.yaml or IO descriptors, rl_sar's config.yaml, and mjlab's ONNX metadata\n" +
		"  for a model with none of them, use --preset (" + list(Presets()) + "), or write policy.yaml (docs/policies.md)")
}
