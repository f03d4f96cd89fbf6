package dds

import (
	"time"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// A sample's fragments leave together. After this pause the rest is lost, and another sample may have the buffer.
const fragmentTimeout = 30 * time.Millisecond

// assembly puts one sample at a time together from its fragments.
type assembly struct {
	data []byte
	have []bool // by fragment

	writer           GUID
	sequence         int64
	size, sampleSize int
	missing          int
	progressed       time.Duration
}

func newAssembly(capacity int) assembly {
	return assembly{data: make([]byte, capacity), have: make([]bool, capacity/minFragmentSize+1)}
}

func (a *assembly) capacity() int { return len(a.data) }

func (a *assembly) fits(m *rtps.Submessage) bool {
	return m.Payload != nil && m.Fragments.SampleSize <= len(a.data) && m.Fragments.Total() <= len(a.have)
}

// add takes a DataFrag that fits, and returns the sample if that completes it.
func (a *assembly) add(m *rtps.Submessage, now time.Duration) []byte {
	f := m.Fragments
	writer := GUID{Prefix: m.Source, Entity: m.Writer}
	same := writer == a.writer && m.Sequence == a.sequence && f.Size == a.size && f.SampleSize == a.sampleSize
	if !same || a.missing == 0 {
		newer := writer == a.writer && m.Sequence > a.sequence
		busy := a.missing > 0 && now-a.progressed < fragmentTimeout
		if busy && !newer {
			return nil
		}
		a.writer = writer
		a.sequence = m.Sequence
		a.size = f.Size
		a.sampleSize = f.SampleSize
		a.missing = f.Total()
		clear(a.have[:a.missing])
	}

	copy(a.data[f.Offset():], m.Payload)
	for i := f.First - 1; i < f.First-1+f.Count; i++ {
		if !a.have[i] {
			a.have[i] = true
			a.missing--
			a.progressed = now
		}
	}
	if a.missing > 0 {
		return nil
	}
	return a.data[:a.sampleSize]
}
