package importer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer/guess"
	"github.com/trotrt/trot/internal/safetext"
)

// Options are the flags of `trot import`. Sources and Dir are required.
type Options struct {
	// Sources are a training run's folder, ONNX files and config files, in any order.
	Sources []string
	Dir     string
	// Force lets the import replace the policy in Dir.
	Force  bool
	Preset string
	Robot  *config.Robot
	// Float16 rounds the weights of the folder's own models.
	Float16 bool

	// The rest supplies what the source lacks, or overrides it.
	Joints      []string // in the order of the training simulator
	RateHz      float64
	Kp, Kd      []float32 // one number, or one per joint
	PhasePeriod float64   // seconds
	Action      string    // an output's name, optionally with a slice

	// Guess searches for what the source leaves open, for up to GuessTime; 0 is guess.DefaultLimit. It needs Robot.
	Guess         bool
	GuessTime     time.Duration
	GuessProgress func(guess.Progress)
}

// Result is a finished import.
type Result struct {
	Policy *policy.Policy `json:"-"` // loaded from Dir
	Dir    string         `json:"dir"`
	// Float16 is set if the weights were rounded.
	Float16 *Rounding `json:"float16,omitempty"`
	// Source names the format and the file, or the preset.
	Source   string   `json:"source"`
	Values   []Value  `json:"values"`
	Layout   []Span   `json:"layout"`
	Warnings []string `json:"warnings"`
	// Guess is set if the layout was searched for.
	Guess *guess.Result `json:"guess,omitempty"`
}

// Value is a setting as policy.yaml spells it, and where it came from.
type Value struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	From  string `json:"from"`
}

// Import writes the policy folder. After an error, Dir is as it was.
func Import(o Options) (*Result, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	// A flag with no value, as from an unset shell variable, gives no gains. All that follows tests for nil.
	if len(o.Kp) == 0 {
		o.Kp = nil
	}
	if len(o.Kd) == 0 {
		o.Kd = nil
	}
	found, err := find(o.Sources)
	if err != nil {
		return nil, err
	}
	read := settledDraft
	if o.Guess {
		read = guessDraft
	}
	d, err := read(o, found)
	if err != nil {
		return nil, err
	}
	text, values := d.write()
	if err := d.install(text); err != nil {
		return nil, err
	}
	p, err := config.LoadPolicy(o.Dir)
	if err != nil {
		return nil, err
	}
	return &Result{
		Policy: p, Dir: o.Dir, Source: d.source, Values: values, Layout: layout(p),
		Warnings: d.warnings, Guess: d.guessed, Float16: d.rounding,
	}, nil
}

func settledDraft(o Options, f *found) (*draft, error) {
	d, err := readDraft(o, f, nil)
	if err != nil {
		return nil, err
	}
	return d.settle(), nil
}

// readDraft reads the source into a draft that is ready to be written.
func readDraft(o Options, f *found, c choices) (*draft, error) {
	d := newDraft(o, f, c)
	if err := d.read(); err != nil {
		return nil, err
	}
	return d, d.complete()
}

// complete makes a draft that a reader has filled in ready to be written.
func (d *draft) complete() error {
	for _, stage := range []func() error{d.finish, d.wire} {
		if err := stage(); err != nil {
			return err
		}
	}
	d.planCopies()
	return nil
}

func (o *Options) validate() error {
	nonNegative := func(v float64) bool { return v >= 0 && v <= math.MaxFloat32 } // and finite
	switch {
	case len(o.Sources) == 0 || o.Dir == "":
		return errors.New("an import needs a source, and a folder to write to")
	case !nonNegative(o.RateHz):
		return fmt.Errorf("--rate is %g, expected the policy's rate in Hz, such as 50", o.RateHz)
	case !nonNegative(o.PhasePeriod) || o.PhasePeriod > maxPeriod.Seconds():
		return fmt.Errorf("--phase-period is %g, expected the gait's period in seconds, such as 0.6", o.PhasePeriod)
	case o.Guess && o.Preset != "":
		return errors.New("--preset states the layout, and --guess searches for it; give one or the other")
	case o.Guess && o.Robot == nil:
		return errors.New("--guess finds the layout by trial walks, so it needs --robot, such as --robot go2")
	case o.GuessTime < 0 || o.GuessTime > 0 && !o.Guess:
		return fmt.Errorf("--guess-time is %v, expected a time such as 5m, together with --guess", o.GuessTime)
	case o.Preset != "" && !slices.Contains(Presets(), o.Preset):
		return safetext.Errorf("there is no preset %q; did you mean %q?\n  presets: %s",
			o.Preset, safetext.Nearest(o.Preset, Presets()), list(Presets()))
	}
	for i, name := range o.Joints {
		if name == "" || slices.Index(o.Joints, name) != i {
			return fmt.Errorf("--joints: the name %q is empty or appears twice", name)
		}
	}
	return nil
}
