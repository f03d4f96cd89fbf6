package guess

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

// DefaultLimit is the time that a search may take, unless told otherwise.
const DefaultLimit = 150 * time.Second

// ErrNothingWalks is wrapped by the error of a search that ran, and found nothing.
var ErrNothingWalks = errors.New("found no layout with which the policy walks")

// Options are what a search starts from. Robot and Network are required.
type Options struct {
	Robot *hal.Description
	// Network is a policy whose networks and action are wired to one observation of the right width.
	// Nothing else in it counts.
	Network *policy.Policy
	Given   Given
	Hints   Hints
	Limit   time.Duration
	// Confirm, if set, has the last word on a candidate, which it gets as in Result.Spec.
	Confirm func(policy.Spec) bool
	// Progress is called now and then, on the caller's goroutine.
	Progress func(Progress)
}

// Given are the values that the user has stated, and that are not searched for.
type Given struct {
	Joints      []string
	RateHz      float64
	Kp, Kd      []float32 // one number, or one per joint
	PhasePeriod float64
}

// Progress is how far a search has come.
type Progress struct {
	Walks int
	// Following is that of the best candidate so far; see Result.
	Following float64
}

// Result is the candidate that walked best.
type Result struct {
	// Spec lacks Networks and Action.From, which are those of Options.Network.
	Spec policy.Spec `json:"-"`
	// Confidence is about the terms and the joint order: "high", "medium" or "low". Message gives the reason.
	Confidence string `json:"confidence"`
	Message    string `json:"message"`
	// Following is 1 less the velocity's error as a share of the command, over several commands.
	Following float64 `json:"following"`
	Values    []Value `json:"values"`
	Walks     int     `json:"walks"`
	TimedOut  bool    `json:"timed_out"`
}

// Value is one key of policy.yaml that was guessed.
type Value struct {
	Key string `json:"key"`
	// Files suggested the value that was taken.
	Files []string `json:"files"`
	// AlsoWalked are the changes to it that walked about as well, in words.
	AlsoWalked []string `json:"also_walked"`
}

// Joints names the joints that a guessed policy drives on this robot, in no particular order.
func Joints(robot *hal.Description) ([]string, error) {
	b, err := newBody(robot)
	if err != nil {
		return nil, err
	}
	return b.names(b.arrange(legByLeg, [legCount]int{0, 1, 2, 3})), nil
}

// Search finds the candidate that walks best, on all cores.
func Search(o Options) (*Result, error) {
	return searchNetwork(o, func() network { return o.Network.NewPipeline() })
}

func searchNetwork(o Options, open func() network) (*Result, error) {
	if o.Limit == 0 {
		o.Limit = DefaultLimit
	}
	ctx, cancel := context.WithTimeout(context.Background(), o.Limit)
	defer cancel()
	sp, err := newSpace(ctx, o, open())
	if err != nil {
		return nil, err
	}
	s := newSearch(ctx, sp, open, o.Progress)
	best, found := s.run()
	if s.err != nil {
		return nil, s.err
	}
	if !found {
		return nil, s.failure(o.Limit)
	}
	if o.Confirm != nil {
		best, found = s.confirmed(best, o.Confirm)
	}
	if !found {
		return nil, fmt.Errorf("%w\n  the best of %d trial walks then failed to follow the command in a full run",
			ErrNothingWalks, s.walks())
	}
	return s.verdict(best), nil
}

// network is a policy.Pipeline of which only the networks are used.
type network interface {
	Reset()
	Observation() []float32
	Infer()
	Action() []float32
	Commit(fade float32)
}

// space is all that a search may try.
type space struct {
	*body
	given    Given
	evidence *evidence
	layouts  []layout // the likeliest first
	orders   []order
	poses    []pose
	options  [settingCount][]option
	// passThrough holds the model that stands in for the network in a candidate's pipeline.
	passThrough []byte
}

func newSpace(ctx context.Context, o Options, net network) (*space, error) {
	b, err := newBody(o.Robot)
	if err != nil {
		return nil, err
	}
	sp := &space{body: b, given: o.Given}
	sp.orders, err = b.orders(o.Given.Joints, o.Hints)
	if err != nil {
		return nil, err
	}
	width := len(net.Observation())
	shapes := b.shapes(width)
	if len(shapes) == 0 {
		return nil, fmt.Errorf("the model takes %d values, and no set of the usual terms for %d joints has that many, "+
			"with or without a history\n  write policy.yaml from the training code (docs/policies.md)", width, b.joints)
	}
	sp.evidence = newEvidence(b, probe(ctx, net, o.Network))
	sp.layouts = sp.evidence.rank(shapes)
	sp.poses = b.poses(o.Hints)
	sp.fillOptions(o.Hints)
	sp.passThrough = passThrough(width, b.joints)
	return sp, nil
}
