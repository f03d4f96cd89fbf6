package importer

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/yamlfile"
)

// document is a config file that has been parsed.
type document struct {
	*yamlfile.Node
	importer
	path   string
	layers json.RawMessage // of a JSON file that holds a network
}

func (doc *document) name() string { return filepath.Base(doc.path) }

// key says where a value came from.
func (doc *document) key(key string) string { return doc.name() + " " + key }

// has is like Get(keys...).Present(), but a value on the way that is not a map is no mistake.
func has(n *yamlfile.Node, keys ...string) bool {
	for _, key := range keys {
		if !n.IsMap() {
			return false
		}
		n = n.Get(key)
	}
	return n.Present()
}

// parseDocument reads a file, and finds its row in the table.
func parseDocument(path string) (*document, error) {
	root, layers, err := parseConfig(path)
	if err != nil {
		return nil, err
	}
	name := strings.ToLower(stem(path))
	row := firstImporter(func(row importer) bool { return row.inJSON == isJSON(path) && row.knowsFile(root, name) })
	return &document{root, row, path, layers}, nil
}

func (d *draft) loadConfig(path string) error {
	doc, err := parseDocument(path)
	switch {
	case err == nil:
		d.documents = append(d.documents, doc)
	case slices.Contains(d.namedConfigs, path) || d.mustParse(path):
		return err
	case !isJSON(path): // loggers leave JSON with NaN in it, or of any size
		d.warnf("ignored %v", err)
	}
	return nil
}

// mustParse reports whether a file's name says that it is a config.
func (d *draft) mustParse(path string) bool {
	if isJSON(path) { // mjswan's is named like its model
		return slices.ContainsFunc(d.models, func(model string) bool { return sameStem(model, path) })
	}
	return isUsualName(strings.ToLower(stem(path)))
}

func sameStem(a, b string) bool { return strings.EqualFold(stem(a), stem(b)) }

// anyCase is the path of a folder's file, whatever the case of its name's letters.
func anyCase(folder, name string) string {
	entries, _ := os.ReadDir(folder) // opening the file reports what is wrong
	for _, e := range entries {
		if strings.EqualFold(e.Name(), name) {
			name = e.Name()
		}
	}
	return filepath.Join(folder, name)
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

// loadConfigs parses every config that was found. An env.yaml that nobody named may yet prove unneeded,
// so its error is returned apart.
func (d *draft) loadConfigs() (badEnv, err error) {
	for _, path := range d.configs {
		err := d.loadConfig(path)
		switch {
		case err == nil:
		case sameStem(path, "env") && !slices.Contains(d.namedConfigs, path):
			badEnv = err
		default:
			return nil, err
		}
	}
	return badEnv, nil
}

// read fills in the draft from the preset, or else the main config, or else the model's metadata.
func (d *draft) read() error {
	if d.Preset != "" {
		if len(d.namedConfigs) > 0 {
			return fmt.Errorf("--preset takes the place of a config, so %s would be ignored; give one or the other",
				d.namedConfigs[0])
		}
		return d.readPreset()
	}

	badEnv, err := d.loadConfigs()
	if err != nil {
		return err
	}
	doc, err := d.mainConfig()
	if doc == nil && err == nil && badEnv == nil && !d.modelDescribesItself() {
		doc, err = d.configBelow()
	}
	if err != nil {
		return err
	}
	// env.yaml is a dump of Python objects, and only a companion where something else describes the policy.
	if badEnv != nil {
		if doc == nil && !d.modelDescribesItself() {
			return badEnv
		}
		d.doubtf("ignored %v", badEnv)
	}

	if doc == nil {
		err = d.readModel()
	} else {
		d.source = doc.path
		d.used = append(d.used, doc.path)
		d.setBeyondRange(doc.unclamped, "what training does for "+string(doc.format))
		err = doc.read(d, doc)
	}
	if err != nil {
		return err
	}

	if doc != nil {
		d.compareMetadata(doc)
	}
	d.readTrainer()
	d.narrowCommands()
	for _, doc := range d.documents {
		if err := doc.Err(); err != nil {
			return err
		}
	}
	return nil
}

// readModel is the last resort, for a model that comes with no config.
func (d *draft) readModel() error {
	if len(d.models)+len(d.checkpoints) == 0 && len(d.configs) > 0 {
		return errNoConfig("there is no model or policy config in "+list(d.Sources)+d.damaged(), d.documents)
	}
	if err := d.openModels(false, ""); err != nil {
		return err
	}
	row := d.modelImporter()
	if row.read == nil {
		return errNoConfig("nothing says how "+d.metadata().file+" was trained"+d.damaged(), d.documents)
	}
	d.setBeyondRange(row.unclamped, "what training does for "+string(row.format))
	return row.read(d, nil)
}

// damaged lists the first few files that could not be parsed, of which one may be the missing config.
func (d *draft) damaged() string {
	const most = 4 // more would bury the message that they follow
	var lines []string
	for _, path := range d.configs {
		if _, err := parseDocument(path); err != nil && len(lines) < most {
			lines = append(lines, "\n  ignored "+err.Error())
		}
	}
	return strings.Join(lines, "")
}

// modelDescribesItself reports whether there is one model, and its metadata can be imported.
func (d *draft) modelDescribesItself() bool {
	look := newDraft(d.Options, d.found, nil) // so that nothing is warned of twice
	return look.openModels(false, "") == nil && look.modelImporter().read != nil
}

func (d *draft) modelImporter() importer {
	return firstImporter(func(row importer) bool { return row.knowsModel(d.metadata()) })
}

func errNoConfig(what string, seen []*document) error {
	for _, doc := range seen {
		if doc.advice != "" {
			what += "\n  " + doc.name() + " " + doc.advice
		}
	}
	readable := where(importers(), func(row importer) bool { return row.read != nil })
	formats := each(readable, func(row importer) string { return string(row.format) })
	return fmt.Errorf("%s\n  Trot reads %s\n"+
		"  for a model with none of them, use --preset (%s), or write policy.yaml (docs/policies.md)\n  or else %w",
		what, list(formats), list(Presets()), errUnstated)
}
