package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/importer/guess"
	"github.com/trotrt/trot/internal/safetext"
)

// This file is --guess. The search itself is package guess.

const (
	tryGuess = "--guess with --robot searches for the layout by trial walks"
	// guessedHeadway is the trial.Headway that a guess must make in a run: more than exchanged sides make.
	guessedHeadway = 0.3
	// usualRate, in Hz, is that of every framework's stock task.
	usualRate = 50
	// maxHintFiles bounds the reading in a folder with many scripts.
	maxHintFiles = 50
)

// errUnstated is wrapped by the error of an import that has no config at all.
var errUnstated = errors.New(tryGuess)

// guessDraft searches for what the source leaves open. A config that states all, and fits, is imported as usual.
func guessDraft(o Options, f *found) (*draft, error) {
	if _, err := guess.Joints(&o.Robot.Description); err != nil {
		return nil, err
	}
	var hints guess.Hints
	stated, unread := readDraft(o, f, nil)
	if unread == nil {
		stated = stated.settle()
		unread = stated.withPolicy(func(*policy.Policy) {})
		if unread == nil && !stated.leavesOpen() {
			stated.warnf("--guess was not needed, since %s gives the layout", stated.source)
			return stated, nil
		}
		hints.AddSpec(filepath.Base(stated.source), &stated.spec)
	}
	if unread != nil && o.RateHz == 0 {
		if d := atUsualRate(o, f); d != nil {
			return d, nil
		}
	}
	d := newDraft(o, f, nil)
	if err := d.search(hints); err != nil {
		return nil, err
	}
	if unread != nil && !errors.Is(unread, errUnstated) {
		reason, _, _ := strings.Cut(unread.Error(), "\n")
		d.doubtf("the config could not be imported, so only its numbers were tried: %s", reason)
	}
	return d, nil
}

// atUsualRate reads a source that lacks only its rate, as mjlab's metadata does. It is nil unless that then walks.
func atUsualRate(o Options, f *found) *draft {
	o.RateHz = usualRate
	d, err := settledDraft(o, f)
	if err != nil || d.leavesOpen() || d.headway() < confirmingHeadway {
		return nil
	}
	d.from["rate_hz"] = "a guess"
	d.guessf("rate_hz", "the source states all else, and the policy walks at the usual rate")
	return d
}

// leavesOpen reports whether the terms are unknown, or an assumption is unconfirmed.
func (d *draft) leavesOpen() bool {
	for _, o := range d.spec.Observations {
		if slices.ContainsFunc(o.Terms, func(t policy.Term) bool { return t.External.Name == unknownTerms }) {
			return true
		}
	}
	return slices.ContainsFunc(d.spec.Doubts, func(doubt policy.Doubt) bool { return doubt.Guessed != "" })
}

func (d *draft) search(hints guess.Hints) error {
	if err := d.openModels(false, ""); err != nil {
		return err
	}
	file := d.networks[0].path
	d.source = file + ", with --guess"
	bare, err := d.bareNetwork()
	if err != nil {
		return err
	}
	for _, path := range d.hintFiles() {
		hints.ReadFile(path, bare.Spec().Joints)
	}
	found, err := guess.Search(guess.Options{
		Robot: &d.Robot.Description, Network: bare, Hints: hints, Limit: d.GuessTime, Progress: d.GuessProgress,
		Confirm: d.walksInARun,
		Given:   guess.Given{Joints: d.Joints, RateHz: d.RateHz, Kp: d.Kp, Kd: d.Kd, PhasePeriod: d.PhasePeriod},
	})
	if err != nil {
		return fmt.Errorf("%s: %w", safetext.Line(file), err)
	}
	return d.take(found)
}

// walksInARun tries a candidate as it would be written, with the robot's safety rules and the velocity estimator.
func (d *draft) walksInARun(spec policy.Spec) bool {
	try := newDraft(d.Options, d.found, nil)
	try.spec, try.networks = spec, d.networks
	return try.complete() == nil && try.headway() >= guessedHeadway
}

// bareNetwork wires the model to one observation of its width. It finds all that would stop the import later,
// since a search is long.
func (d *draft) bareNetwork() (*policy.Policy, error) {
	joints, err := guess.Joints(&d.Robot.Description)
	if err != nil {
		return nil, err
	}
	bare := newDraft(d.Options, d.found, nil)
	bare.source, bare.networks = "robot "+d.Robot.Name, d.networks
	ones := slices.Repeat([]float32{1}, len(joints))
	whole := policy.Term{Kind: policy.ExternalTerm}
	whole.External = policy.External{Name: unknownTerms, Size: d.networks[0].width(), MaxAge: externalAge}
	bare.spec = policy.Spec{
		RateHz: usualRate, Joints: joints, DefaultPose: make([]float32, len(joints)), Kp: ones, Kd: ones,
		Observations: []policy.Observation{{Name: "obs", Terms: []policy.Term{whole}}},
		Action:       policy.Action{Scale: ones},
	}
	if len(d.Kp) == len(joints) && slices.Max(d.Kp) > 0 {
		bare.Kp = nil // a wheel's may be 0, and no joint is a wheel yet
	}
	if len(d.networks[0].inputs) > 1 {
		return nil, safetext.Errorf("--guess takes a model with one input besides its recurrent state, "+
			"and %s has %d: %s\n  wire them in a policy.yaml of your own (docs/policies.md)",
			d.networks[0].path, len(d.networks[0].inputs), describe(d.networks[0].inputs))
	}
	if err := bare.complete(); err != nil {
		return nil, err
	}
	if _, err := bare.checkDir(); err != nil {
		return nil, err
	}
	var loaded *policy.Policy // its models are in memory
	err = bare.withPolicy(func(p *policy.Policy) { loaded = p })
	return loaded, err
}

// hintFiles are the configs that the import found, and the Python files that lie with them or with the model.
func (d *draft) hintFiles() []string {
	files := slices.Clone(d.configs)
	folders := each(append([]string{d.networks[0].path}, d.configs...), filepath.Dir)
	for _, folder := range slices.Concat(folders, d.Sources) {
		entries, _ := os.ReadDir(folder) // a source may be a file
		for _, e := range entries {
			file := filepath.Join(folder, e.Name())
			if strings.EqualFold(filepath.Ext(file), ".py") && isFile(file) && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files[:min(len(files), maxHintFiles)]
}

// take fills in the draft from what the search found, and marks each value that it guessed.
func (d *draft) take(found *guess.Result) error {
	d.spec, d.guessed = found.Spec, found
	d.from["commands"] = "Trot's default; a walk does not show what training covered"
	if d.Joints != nil {
		d.from["joints"] = "--joints"
	}
	for _, v := range found.Values {
		how := "chosen by trial walks"
		if len(v.Files) > 0 {
			how += ", with numbers from " + list(v.Files)
		}
		d.from[v.Key] = "a guess, " + how
		if v.Key == "joints" || v.Key == "observations.obs" {
			how += ", with " + found.Confidence + " confidence"
		}
		if len(v.AlsoWalked) > 0 {
			how += "; as good: " + strings.Join(v.AlsoWalked, " | ")
		}
		d.guessf(v.Key, "%s", safetext.Prose(how))
	}
	return d.complete()
}
