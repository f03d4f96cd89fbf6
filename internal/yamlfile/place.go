package yamlfile

import (
	"fmt"

	"github.com/trotrt/trot/internal/safetext"
)

// place is where a value stands; nil is the top of the file. It is spelled out only for a message,
// as a path for every value would take memory in proportion to their number times its length.
type place struct {
	within *place
	key    string
	index  int // in a list, or -1 under a key
}

func (p *place) child(key string) *place { return &place{within: p, key: key, index: -1} }

// path gives such as "networks[0].file", with each key as spell has it.
func (p *place) path(spell func(key string) string) string {
	switch {
	case p == nil:
		return ""
	case p.index >= 0:
		return fmt.Sprintf("%s[%d]", p.within.path(spell), p.index)
	case p.within == nil:
		return spell(p.key)
	}
	return p.within.path(spell) + "." + spell(p.key)
}

func verbatim(key string) string { return key }

// shown is a key as a message may hold it.
func shown(key string) string {
	cut := fmt.Sprintf("%.60s", key)
	if cut != key {
		cut += "…"
	}
	return safetext.Line(cut)
}
