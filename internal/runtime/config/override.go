package config

import (
	"slices"

	"github.com/trotrt/trot/internal/yamlfile"
)

// OverrideSafety applies a `safety` section, whose file then holds any mistake.
func (r *Robot) OverrideSafety(section *yamlfile.Node) {
	r.Limits = readSafety(section, r.Limits)
	r.StatedLimits = slices.Clone(r.StatedLimits) // r may be a copy of another robot
	for _, n := range section.Entries() {
		if n.Present() {
			r.StatedLimits = append(r.StatedLimits, n.Key())
		}
	}
}
