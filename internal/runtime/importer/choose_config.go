package importer

import (
	"fmt"
	"slices"
	"strings"
)

// mainConfig is the file that describes the policy, or nil. One that the user named comes first.
func (d *draft) mainConfig() (*document, error) {
	readable := func(doc *document) bool { return doc.read != nil }
	whole := where(d.documents, readable)
	named := where(d.documents, func(doc *document) bool { return slices.Contains(d.namedConfigs, doc.path) })
	if i := slices.IndexFunc(named, func(doc *document) bool { return !readable(doc) && !doc.companion }); i >= 0 {
		return nil, errNoConfig(named[i].path+" is not a config that Trot can import", named)
	}
	if chosen := where(named, readable); len(chosen) > 0 {
		whole = chosen
	}
	if len(whole) == 0 {
		return nil, nil
	}
	first := slices.MinFunc(whole, func(a, b *document) int { return a.rank() - b.rank() })
	whole = d.likeliestConfigs(where(whole, func(doc *document) bool { return doc.format == first.format }))
	if len(whole) > 1 {
		return nil, fmt.Errorf("both %s and %s describe a policy; add the right one as a source",
			whole[0].path, whole[1].path)
	}
	return whole[0], nil
}

// likeliestConfigs narrows several configs of one format, as a repository has for its robots and policies.
func (d *draft) likeliestConfigs(docs []*document) []*document {
	prefer := func(meets func(doc *document) bool) {
		if kept := where(docs, meets); len(kept) > 0 {
			docs = kept
		}
	}
	if d.namedModels {
		prefer(func(doc *document) bool { return sameStem(doc.path, d.models[0]) })
	}
	if d.Robot != nil {
		prefer(func(doc *document) bool {
			return strings.Contains(strings.ToLower(d.shortPath(doc.path)), d.Robot.Name)
		})
		prefer(func(doc *document) bool { return strings.EqualFold(stem(doc.path), d.Robot.Name) })
	}
	// unitree_rl_gym has one config for MuJoCo and one for the robot. Only the second has the motors' order.
	if docs[0].format == gymDeploy && all(each(docs, (*document).name), docs[0].name()) {
		prefer(func(doc *document) bool { return has(doc.Node, "control_dt") })
	}
	return docs
}

// configBelow looks through the sources' folders for a deploy program's config. It is nil if there is none.
func (d *draft) configBelow() (*document, error) {
	below := new(found)
	for _, source := range d.Sources {
		below.walk(source)
	}
	for _, path := range below.configs {
		if doc, err := parseDocument(path); err == nil && doc.apart {
			d.documents = append(d.documents, doc)
		}
	}
	return d.mainConfig()
}
