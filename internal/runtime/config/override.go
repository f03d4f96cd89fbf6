package config

import "github.com/trotrt/trot/internal/yamlfile"

// OverrideSafety applies a `safety` section from another file, which then holds any mistake.
func (r *Robot) OverrideSafety(section *yamlfile.Node) { r.Limits = readSafety(section, r.Limits) }
