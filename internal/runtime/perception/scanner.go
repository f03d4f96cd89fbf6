package perception

import (
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/latest"
)

// Scanner is the loop.Operator that gives a run the scans of a simulated world.
type Scanner struct {
	ground Ground // if it belongs to the tick's goroutine
	scans  []scanned
	due    time.Duration
}

type scanned struct {
	*Scan
	index  int // into Input.External
	newest *latest.Value[measurement]
}

type measurement struct {
	values []float32
	at     time.Duration
	made   bool
}

// followPeriod is half a usual tick, so that a scan from another goroutine is no older than the state.
const followPeriod = 10 * time.Millisecond

// NewScanner measures ground on every tick. If another goroutine owns the world, pass nil, and have that call Follow.
func NewScanner(inputs []Input, ground Ground) *Scanner {
	s := &Scanner{ground: ground}
	for i, in := range inputs {
		if in.IsScan() {
			blank := func() measurement { return measurement{values: make([]float32, in.Size)} }
			s.scans = append(s.scans, scanned{Scan: NewScan(in.Grid), index: i, newest: latest.New(blank)})
		}
	}
	return s
}

// Follow measures if that is due. now is on the loop's clock.
func (s *Scanner) Follow(ground Ground, now time.Duration) {
	if now >= s.due {
		s.due = now + followPeriod
		s.measure(ground, now)
	}
}

// measure leaves the last scan to grow old if the world has failed.
func (s *Scanner) measure(ground Ground, now time.Duration) {
	for _, scan := range s.scans {
		draft := scan.newest.Draft()
		if scan.Measure(ground, draft.values) == nil {
			draft.at = now
			draft.made = true
			scan.newest.Publish()
		}
	}
}

// Poll gives the tick the newest scans.
func (s *Scanner) Poll(in *control.Input) {
	if s.ground != nil {
		s.measure(s.ground, in.Time)
	}
	for _, scan := range s.scans {
		if m := scan.newest.Load(); m.made {
			copy(in.External[scan.index].Values, m.values)
			in.External[scan.index].Age = max(in.Time-m.at, 0)
		}
	}
}
