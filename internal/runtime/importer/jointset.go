package importer

import (
	"regexp"
	"slices"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/yamlfile"
)

// jointSet is the joints that Isaac Lab's patterns are matched against.
type jointSet struct {
	names []string
	// ordered means that names are all the joints, in the simulator's order.
	ordered bool
	from    string
	// passive joints may be matched by a pattern, but are no part of the policy.
	passive []string
}

const askJoints = "give --robot, with a URDF to derive it from; " +
	"or --joints with all the names in the simulator's order, which is\n" +
	"  env.unwrapped.scene[\"robot\"].joint_names in Python; or export IO descriptors, and put them beside env.yaml"

var literalName = regexp.MustCompile(`^[\w-]+$`)

// match lists the joints that a pattern matches in full. Go's own regexp has no lookahead, which real configs use.
func (set *jointSet) match(n *yamlfile.Node, pattern string) []string {
	re, err := regexp2.Compile(`\A(?:`+pattern+`)\z`, regexp2.RE2)
	if err != nil {
		n.Fail("%q is not a regular expression", pattern)
		return nil
	}
	re.MatchTimeout = 2 * time.Second // a pattern that backtracks must not hang the import
	var names []string
	for _, name := range slices.Concat(set.names, set.passive) {
		if n.Err() != nil {
			break
		}
		ok, err := re.MatchString(name)
		if err != nil {
			n.Fail("%q takes too long to match", pattern)
		}
		if ok {
			names = append(names, name)
		}
	}
	if names == nil && set.ordered {
		n.Fail("%q matches none of the joints from %s: %s", pattern, set.from, list(set.names))
	}
	return where(names, func(name string) bool { return !slices.Contains(set.passive, name) })
}

// patternNodes reads one pattern, or a list of them.
func patternNodes(n *yamlfile.Node) []*yamlfile.Node {
	if n.IsList() || !n.Present() {
		return n.Items()
	}
	return []*yamlfile.Node{n}
}

// choose resolves the `joint_names`, `joint_ids` and `preserve_order` under cfg. With neither list, it is all joints.
func (set *jointSet) choose(cfg *yamlfile.Node) []string {
	n := cfg.Get("joint_names")
	preserve := cfg.Get("preserve_order").Bool()
	var names []string
	for _, p := range patternNodes(n) {
		for _, name := range set.match(p, p.Text()) {
			if slices.Contains(names, name) {
				p.Fail("joint %s matches two patterns", name)
			}
			names = append(names, name)
		}
	}
	switch {
	case !set.ordered && set.dependsOnOrder(cfg):
		n.Fail("the order of these joints depends on the simulator, and is not in this file\n  %s",
			safetext.Prose(askJoints))
	case !n.Present():
		return subset(cfg.Get("joint_ids"), set.names)
	case !preserve && set.ordered:
		return where(set.names, func(name string) bool { return slices.Contains(names, name) })
	}
	return names
}

// spread gives each joint its value from one value or a map of patterns. A joint that none matches gets fallback.
func spread[T any](set *jointSet, n *yamlfile.Node, joints []string, fallback T, read func(*yamlfile.Node) T) []T {
	if !n.IsMap() {
		if n.Present() {
			fallback = read(n)
		}
		return repeat(fallback, len(joints))
	}
	out, setBy := repeat(fallback, len(joints)), make([]string, len(joints))
	for _, e := range n.Entries() {
		for _, name := range set.match(e, e.Key()) {
			i := slices.Index(joints, name)
			if i < 0 {
				continue
			}
			if setBy[i] != "" {
				e.Fail("joint %s matches both %q and %q", name, setBy[i], e.Key())
			}
			out[i], setBy[i] = read(e), e.Key()
		}
	}
	return out
}

// envJointSet finds the simulator's order in a flag or a companion file. Failing that, it gathers the names
// that are known, which is enough where every term lists its joints and preserves their order. Where one does not,
// it derives the order from the robot.
func (d *draft) envJointSet(env *document, selections []*yamlfile.Node) *jointSet {
	if doc := d.companion(isaacDescriptors); doc != nil {
		n := articulation(doc).Get("joint_names").Required()
		if d.Joints == nil {
			return &jointSet{names: n.Texts(), ordered: true, from: doc.key("joint_names")}
		}
		if reordered(d.Joints, n.Texts()) {
			n.Fail("this is the simulator's order, and --joints gives another; leave the flag out")
		}
	}
	if d.Joints != nil {
		return &jointSet{names: d.Joints, ordered: true, from: "--joints"}
	}
	sdk := env.Get("scene", "robot", "joint_sdk_names")
	if doc := d.companion(unitreeDeploy); doc != nil && (sdk.Present() || d.Robot != nil) {
		if names, _, from := d.deployJoints(doc); names != nil {
			return &jointSet{names: names, ordered: true, from: doc.key("joint_ids_map") + ", named by " + from}
		}
	}
	set := &jointSet{from: env.key("joint_names")}
	names := sdk.Texts()
	for _, cfg := range selections {
		names = append(names, each(patternNodes(cfg.Get("joint_names")), (*yamlfile.Node).Text)...)
	}
	if d.Robot != nil {
		names = append(names, d.Robot.JointNames()...)
	}
	for _, name := range names {
		if literalName.MatchString(name) && !slices.Contains(set.names, name) && len(set.names) < maxIndex {
			set.names = append(set.names, name)
		}
	}
	if d.canDeriveOrder() && slices.ContainsFunc(selections, set.dependsOnOrder) {
		set.names, set.from = d.deriveOrder(physxOrder, legOrder)
		set.ordered = true
	}
	return set
}

// dependsOnOrder reports whether the joints under cfg come in the simulator's order.
func (set *jointSet) dependsOnOrder(cfg *yamlfile.Node) bool {
	patterns := patternNodes(cfg.Get("joint_names"))
	several := func(p *yamlfile.Node) bool { return len(set.match(p, p.Text())) != 1 }
	return len(patterns) == 0 || slices.ContainsFunc(patterns, several) ||
		len(patterns) > 1 && !cfg.Get("preserve_order").Bool()
}
