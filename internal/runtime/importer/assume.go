package importer

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/runtime/bringup/trial"
	"github.com/trotrt/trot/internal/runtime/config"
)

// Some configs leave out a value for which their framework has a few usual ones. A reader takes one with assume.
// The source is then read again with each of the others, and trial walks say which is right.

// These are values of trial.Headway.
const (
	// Less than this is a shuffle, and no reason to leave the likeliest reading.
	leastHeadway = 0.1
	// A reading with left and right exchanged has made 0.26, and a poor policy makes a little over half.
	confirmingHeadway = 0.5
	// A reading with two terms exchanged has made 0.74, so it takes more than that to stop looking.
	decisiveHeadway = 0.8
)

// assumption is a value that the source does not state.
type assumption struct {
	key     string   // in policy.yaml
	options []string // in words, the likeliest first
}

// choices holds the index of the option to take, by the assumption's key.
type choices map[string]int

// assume gives the index of the option to take in this reading of the source.
func (d *draft) assume(key string, options ...string) int {
	d.assumptions = append(d.assumptions, assumption{key, options})
	return d.choices[key]
}

// settle returns the reading of the source that walks best. Unless that walks well,
// its assumptions are marked as guesses.
func (d *draft) settle() *draft {
	best, most := d, 0.0
	if d.Robot != nil && d.assumptions != nil {
		best, most = d.bestReading()
	}
	if most >= confirmingHeadway {
		for _, a := range best.assumptions {
			best.from[a.key] = a.options[best.choices[a.key]] + "; confirmed by a trial walk"
		}
		return best
	}
	why := "no trial walk confirmed it, and --guess searches further"
	if d.Robot == nil {
		why = "with --robot, a trial walk may confirm it"
	}
	for _, a := range best.assumptions {
		taken := a.options[best.choices[a.key]]
		best.from[a.key] = "a guess: " + taken
		best.guessf(a.key, "the source does not state it, so Trot took %s; %s", taken, why)
	}
	return best
}

func (d *draft) bestReading() (best *draft, most float64) {
	best, most = d, d.headway()
	for _, c := range combinations(d.assumptions)[1:] {
		if most >= decisiveHeadway {
			break
		}
		other, err := readDraft(d.Options, d.found, c)
		if err != nil {
			continue // the config rules this one out
		}
		if headway := other.headway(); headway > max(most, leastHeadway) {
			best, most = other, headway
		}
	}
	return best, most
}

// combinations begins with the likeliest option of each assumption.
func combinations(assumptions []assumption) []choices {
	all := []choices{{}}
	for _, a := range assumptions {
		earlier := slices.Clone(all)
		for option := 1; option < len(a.options); option++ {
			for _, c := range earlier {
				c = maps.Clone(c)
				c[a.key] = option
				all = append(all, c)
			}
		}
	}
	return all
}

// headway walks the policy. It drops any error, since the import itself will report that.
func (d *draft) headway() (headway float64) {
	_ = d.withPolicy(func(p *policy.Policy) { headway = trial.Headway(d.Robot, p) })
	return headway
}

// withPolicy builds the policy in a scratch folder, which lasts while use runs: a run reads the golden file there.
func (d *draft) withPolicy(use func(*policy.Policy)) error {
	dir := filepath.Join(os.TempDir(), "trot-import-"+rand.Text())
	discard, err := atomicfile.Begin(dir, func() error { return os.Mkdir(dir, 0o700) })
	if err != nil {
		return err
	}
	defer discard()
	scratch := *d // a copy, since the same warnings come again when the real folder is built
	scratch.warnings = nil
	text, _ := scratch.write()
	if err := scratch.build(dir, text); err != nil {
		return err
	}
	p, err := config.LoadPolicy(dir)
	if err == nil {
		use(p)
	}
	return err
}
