package rehearse

import (
	"math"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/loop"
)

// spare repeats the real controller's last tick. Of the real one it calls only what changes no result.
//
// It repeats that tick, from the snapshot before it, because a made-up next one could fail a check of the
// sensors and never reach the networks.
type spare struct {
	original, twin *control.Controller
	in             control.Input
	out            control.Output
	before, after  []byte // snapshots around the last tick
	followed       int    // ticks in a row, up to the two that give both snapshots
}

func newSpare(original *control.Controller, cfg control.Config) (*spare, error) {
	c, err := control.New(cfg)
	size := original.MaxStateSize()
	return &spare{original: original, twin: c, before: make([]byte, 0, size), after: make([]byte, 0, size)}, err
}

func (s *spare) ready() bool { return s.followed == 2 }

func (s *spare) forget() { s.followed = 0 }

// follow keeps a tick if it was an ordinary one of a policy. A bad action would send the spare looking for its cause,
// and restoring the words of a fault would allocate.
func (s *spare) follow(t *loop.Tick) {
	if !t.Out.Inferred || t.Out.Rules&control.RuleBadAction != 0 || t.Out.Mode == control.ModeDamping {
		s.forget()
		return
	}
	s.before, s.after = s.after, s.original.AppendState(s.before[:0])
	s.followed = min(s.followed+1, 2)
	// The input's slices stay the loop's. Step only reads them, and no operator writes before the state has come.
	s.in = *t.In
	// Step would otherwise run a slow network itself, since no thread has done that for the twin.
	s.in.LateNetworks = math.MaxUint32
	// The real step finds its old inputs summed. So must the twin, or it would fill the caches with their weights.
	if s.ready() && s.twin.RestoreState(s.before) == nil {
		s.twin.Prepare()
	}
}

func (s *spare) step() {
	if s.twin.RestoreState(s.before) == nil {
		s.twin.Step(&s.in, &s.out)
	}
	// The twin has warmed the code and the weights. These two reach the memory that is the real controller's own.
	s.after = s.original.AppendState(s.after[:0])
	s.original.Warm()
}
