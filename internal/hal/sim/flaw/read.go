package flaw

import (
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/yamlfile"
)

// Read returns the set with what a section states in place of its own values. The section's file holds any mistake.
func (s *Set) Read(section *yamlfile.Node, joints []string) Set {
	out := s.Clone()
	var names []string
	for _, k := range out.keys() {
		names = append(names, k.name())
	}
	section.Keys(names...)
	for _, k := range out.keys() {
		if n := section.Get(k.name()); n.Present() {
			k.read(n, joints)
		}
	}
	for _, joint := range joints {
		if sign := out.JointSign.Or(joint, 1); math.Abs(sign) != 1 {
			section.Get(signKey).Fail("joint %q has the sign %g, expected 1 or -1", joint, sign)
		}
		if full, ok := out.FullTorqueSpeed[joint]; ok && out.NoLoadSpeed[joint] <= full {
			section.Get(fullTorqueKey).Fail("joint %q needs a `no_load_speed_rad_s` above its %g rad/s", joint, full)
		}
	}
	return out
}

func (k delayKey) read(n *yamlfile.Node, _ []string) { *k.value = n.Seconds(0, MaxDelay, 0) }

func (k numberKey) read(n *yamlfile.Node, _ []string) { *k.value = n.FloatIn(k.low, k.high, 0) }

// read takes true for 1, as a scenario's own `noise` is written.
func (k noiseKey) read(n *yamlfile.Node, joints []string) {
	switch strings.ToLower(n.Text()) {
	case "true", "yes", "on":
		*k.value = 1
	case "false", "no", "off":
		*k.value = 0
	default:
		k.numberKey.read(n, joints)
	}
}

func (k jointKey) read(n *yamlfile.Node, joints []string) {
	if *k.values == nil {
		*k.values = PerJoint{}
	}
	for i, value := range n.Each(joints) {
		if value.Present() {
			(*k.values)[joints[i]] = value.FloatIn(k.low, k.high, k.high)
		}
	}
}

func (k vectorKey) read(n *yamlfile.Node, _ []string) {
	*k.value = [3]float64(n.Floats(3))
	for _, item := range n.Items() {
		item.FloatIn(-k.most, k.most, 0)
	}
}

// read takes a list of pairs, or one pair in its place.
func (k swapsKey) read(n *yamlfile.Node, joints []string) {
	pairs := n.Items()
	if len(pairs) > 0 && !pairs[0].IsList() {
		pairs = []*yamlfile.Node{n}
	}
	*k.pairs = nil
	var seen []string
	for _, pair := range pairs {
		if len(pair.Items()) != 2 || len(joints) == 0 {
			pair.Fail("expected a pair of joints, as in [[FR_hip_joint, FL_hip_joint]]")
			return
		}
		for _, item := range pair.Items() {
			joint := joints[item.Required().Choice(joints...)]
			if slices.Contains(seen, joint) {
				item.Fail("joint %q is named twice, and can be swapped with only one other", joint)
			}
			seen = append(seen, joint)
		}
		*k.pairs = append(*k.pairs, [2]string(seen[len(seen)-2:]))
	}
}
