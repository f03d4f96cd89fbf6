package dds

import (
	"time"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// history tracks which records of one discovery writer have come.
type history struct {
	seen rtps.Set // and all below its base, which is the first that is missing
	last int64    // the last that exists, or -1 before the first heartbeat

	// A record of which only a part has come, and the number of its fragments.
	partial   int64
	fragments int

	// What the latest acknowledgement answered, and when.
	answeredBase, answeredLast int64
	answeredAt                 time.Duration
}

func newHistory() history { return history{seen: rtps.Set{Base: 1}, last: -1} }

// wants tells whether n is new, and near enough to be tracked. One further ahead is asked for again later.
func (h *history) wants(n int64) bool { return h.seen.Spans(n) && !h.seen.Has(n) }

func (h *history) complete() bool { return h.last >= 0 && h.seen.Base > h.last }

func (h *history) add(n int64) {
	h.seen.Add(n)
	h.skipTo(h.seen.Base)
}

// skipTo counts all below n as seen.
func (h *history) skipTo(n int64) {
	n = max(n, h.seen.Base)
	for h.seen.Has(n) {
		n++
	}
	moved := rtps.Set{Base: n}
	for ; h.seen.Spans(n); n++ {
		if h.seen.Has(n) {
			moved.Add(n)
		}
	}
	h.seen = moved
}

// addGap counts as seen what a Gap says will never come.
func (h *history) addGap(m *rtps.Submessage) {
	if m.Sequence <= h.seen.Base {
		h.skipTo(m.Set.Base)
	}
	for n := h.seen.Base; h.seen.Spans(n); n++ {
		if m.Sequence <= n && n < m.Set.Base || m.Set.Has(n) {
			h.seen.Add(n)
		}
	}
	h.skipTo(h.seen.Base)
}

func (h *history) missing() rtps.Set {
	missing := rtps.Set{Base: h.seen.Base}
	for n := missing.Base; n <= h.last && missing.Spans(n); n++ {
		if !h.seen.Has(n) {
			missing.Add(n)
		}
	}
	return missing
}

// justAnswered tells whether an acknowledgement would repeat the latest. A writer answers each with a heartbeat,
// so a record that never gets through would otherwise keep both sides busy.
func (h *history) justAnswered(now time.Duration) bool {
	return h.answeredBase == h.seen.Base && h.answeredLast == h.last && now-h.answeredAt < firstRetry
}
