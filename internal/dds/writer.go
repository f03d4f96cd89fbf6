package dds

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/dds/rtps"
)

// ErrSampleSize comes from a write of a payload that has no header, or is beyond MaxSampleSize.
var ErrSampleSize = errors.New("a DDS sample must have from 4 bytes to 2 MiB")

// Writer sends the samples of one topic. It calls itself reliable, and so matches any reader, but each sample
// says that all before it are gone. So nothing is kept or resent, and no reader waits for a lost one.
type Writer struct {
	local
	written int64
	willed  int64                        // the last sequence number of the last Will
	content func(reader Endpoint) []byte // of a latched writer
}

// NewWriter adds a writer, before Join.
func (p *Participant) NewWriter(topic Topic) *Writer {
	w := new(Writer)
	p.addLocal(&w.local, writing, topic)
	return w
}

// Latch adds a transient-local writer, before Join. It has one sample that never changes, which each reader gets
// as it appears, and again every second. content gives the payload for a reader, and must not call the participant.
func (p *Participant) Latch(topic Topic, content func(reader Endpoint) []byte) {
	w := p.NewWriter(topic)
	w.record.Durability = rtps.TransientLocal
	w.content = content
	p.latched = append(p.latched, w)
}

// Write sends a payload, which begins with its header, to every reader that is known. It never waits for the
// network. Having no reader is no error; otherwise the error is the system's first, as when the link is down.
func (w *Writer) Write(payload []byte) error { return w.WriteStamped(payload, time.Time{}) }

// WriteStamped is Write with the time that readers see as the sample's source timestamp.
func (w *Writer) WriteStamped(payload []byte, stamp time.Time) error {
	if len(payload) < cdr.HeaderSize || len(payload) > MaxSampleSize {
		return ErrSampleSize
	}
	p := w.p
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.joined {
		return ErrNotJoined
	}
	w.written++
	return w.sendToReaders(w.written, payload, stamp)
}

func (w *Writer) sendToReaders(sequence int64, payload []byte, stamp time.Time) (err error) {
	p := w.p
	served := p.served[:0]
	for i := range p.endpoints {
		if p.endpoints[i].match != &w.local {
			continue
		}
		// The readers of one process share an address, and one datagram serves them all.
		to := p.addressOf(&p.endpoints[i])
		if !slices.Contains(served, to) {
			served = append(served, to)
			err = cmp.Or(err, w.send(to, sequence, payload, stamp))
		}
	}
	return err
}

func (w *Writer) send(to netip.AddrPort, sequence int64, payload []byte, stamp time.Time) error {
	p, entity := w.p, w.record.GUID.Entity
	f := rtps.Fragments{Count: 1, Size: fragmentSize, SampleSize: len(payload)}
	for f.First = 1; f.First <= f.Total(); f.First++ {
		p.out.Begin(p.link.Prefix)
		if !stamp.IsZero() {
			p.out.InfoTS(stamp)
		}
		if f.Total() == 1 {
			p.out.Data(entity, sequence, payload)
		} else {
			p.out.DataFrag(entity, sequence, f, payload)
		}
		if f.First == f.Total() {
			p.out.Heartbeat(entity, sequence, sequence, p.nextCount(), true)
		}
		if err := p.send(to); err != nil {
			return err
		}
	}
	return nil
}

// sendLatched sends the latched samples to the readers of one peer, or of all if that is nil.
func (p *Participant) sendLatched(only *peer) {
	for _, w := range p.latched {
		for i := range p.endpoints {
			e := &p.endpoints[i]
			if e.match == &w.local && (only == nil || only.prefix == e.guid.Prefix) {
				reader := p.describe(e)
				_ = w.send(reader.Address, 1, w.content(reader), time.Time{})
			}
		}
	}
}
