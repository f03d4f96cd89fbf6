package dds

import (
	"cmp"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// Sample is one message from another participant's writer.
type Sample struct {
	Payload  []byte        // with its header, and perhaps padding. It is valid only during the call
	At       time.Duration // when it arrived, on the transport's clock
	Writer   GUID
	Sequence int64 // a writer counts from 1, so a jump shows what was lost
}

// Reader takes the samples of one topic. It is best effort, and so matches any writer.
type Reader struct {
	local
	handle    func(Sample)
	fragments assembly
}

// NewReader adds a reader, before Join. handle gets each writer's samples in order, and none twice. A participant
// calls one such function at a time. It may use the participant, but hears nothing meanwhile, so it must not wait.
func (p *Participant) NewReader(topic Topic, handle func(Sample)) *Reader {
	size := min(max(cmp.Or(topic.MaxSize, DefaultSampleSize), 0), MaxSampleSize) // Join reports a wrong one
	r := &Reader{handle: handle, fragments: newAssembly(size)}
	r.reader = r
	p.addLocal(&r.local, reading, topic)
	return r
}

// SetHidden withdraws the reader from the network, or brings it back. It lets a topic's type follow its writers.
func (r *Reader) SetHidden(hidden bool) {
	p := r.p
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.hidden == hidden {
		return
	}
	r.hidden = hidden
	p.catalogs[reading].renew(&r.local)
	for i := range p.peers {
		p.hurry(&p.peers[i])
	}
}

func (p *Participant) hasUrgentReader() bool {
	return slices.ContainsFunc(p.catalogs[reading].locals, func(l *local) bool { return l.topic.Urgent })
}

func (p *Participant) receiveSample(m *rtps.Submessage) {
	if m.Payload == nil || m.Gone {
		return
	}
	writer := GUID{Prefix: m.Source, Entity: m.Writer}
	sample := Sample{Payload: m.Payload, At: p.now, Writer: writer, Sequence: m.Sequence}
	from := p.endpoint(writer)
	if from == nil {
		if m.Kind == rtps.Data {
			p.early.add(sample)
		}
		return
	}
	if from.match == nil || from.role != writing {
		return
	}
	if m.Kind == rtps.DataFrag {
		fragments := &from.match.reader.fragments
		if !fragments.fits(m) {
			p.stats.Oversize++
			return
		}
		sample.Payload = fragments.add(m, p.now)
		if sample.Payload == nil {
			return
		}
	}
	p.deliver(from, sample)
}

// deliver releases the lock for the call, so pointers into the tables do not outlast it.
func (p *Participant) deliver(from *endpoint, sample Sample) {
	to := from.match.reader
	if len(sample.Payload) > to.fragments.capacity() {
		p.stats.Oversize++
		return
	}
	if to.hidden || !from.order.admit(sample.Sequence) {
		return
	}
	p.mu.Unlock()
	defer p.mu.Lock()
	to.handle(sample)
}

// ordered drops a writer's repeated and overtaken samples.
type ordered struct {
	last    int64
	skipped int64 // the one before last, or the latest to come from between the two
	run     int   // how many such have come, each above the one before
}

// One corrupt sequence number would hide all that follow it. When the writer goes on this many times from where
// it was before a jump, and sends nothing from beyond it, the jump was false.
const falseJumpRun = 8

func (o *ordered) admit(n int64) bool {
	if n > o.last {
		*o = ordered{last: n, skipped: o.last}
		return true
	}
	if n <= o.skipped || n == o.last {
		return false
	}
	o.skipped = n
	o.run++
	if o.run < falseJumpRun {
		return false
	}
	*o = ordered{last: n, skipped: n}
	return true
}

// earlyQueue holds the latest samples whose writers are not known yet.
type earlyQueue struct {
	samples  [earlySamples]Sample
	payloads [earlySamples][earlySampleSize]byte
	next     int
}

func (q *earlyQueue) add(sample Sample) {
	if len(sample.Payload) > earlySampleSize {
		return
	}
	sample.Payload = append(q.payloads[q.next][:0], sample.Payload...)
	q.samples[q.next] = sample
	q.next = (q.next + 1) % earlySamples
}

func (p *Participant) deliverEarly(writer GUID) {
	for i := range earlySamples {
		waiting := &p.early.samples[(p.early.next+i)%earlySamples]
		if waiting.Writer != writer {
			continue
		}
		sample := *waiting
		*waiting = Sample{}
		if from := p.endpoint(writer); from != nil && p.now-sample.At <= earlySampleLife {
			p.deliver(from, sample)
		}
	}
}
