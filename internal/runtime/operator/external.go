package operator

import (
	"fmt"
	"sync"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/latest"
	"github.com/trotrt/trot/internal/runtime/perception"
)

// external carries one external term from the program that supplies it to the tick.
type external struct {
	perception.Input
	mu     sync.Mutex // among the suppliers
	sample *latest.Value[sample]
}

type sample struct {
	values []float32
	at     time.Duration
	set    bool
}

func newExternal(e perception.Input) *external {
	return &external{Input: e, sample: latest.New(func() sample { return sample{values: make([]float32, e.Size)} })}
}

// SetExternal copies the newest values of an external term.
func (d *Desk) SetExternal(name string, values []float32) error {
	for _, e := range d.externals {
		if e.Name != name {
			continue
		}
		if len(values) != e.Size {
			return fmt.Errorf("external term %q takes %d values, not %d", name, e.Size, len(values))
		}
		e.set(values, d.clock.Now())
		return nil
	}
	return fmt.Errorf("no policy has an external term %q", name)
}

func (e *external) set(values []float32, now time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	draft := e.sample.Draft()
	copy(draft.values, values)
	e.Clean(draft.values)
	draft.at = now
	draft.set = true
	e.sample.Publish()
}

func (e *external) poll(now time.Duration, into *control.External) {
	if s := e.sample.Load(); s.set {
		copy(into.Values, s.values)
		into.Age = max(now-s.at, 0)
	}
}
