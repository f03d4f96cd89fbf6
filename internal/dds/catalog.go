package dds

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// role tells writers from readers. Discovery treats them alike, on two separate streams.
type role int

const (
	writing role = iota
	reading
)

func (r role) other() role { return writing + reading - r }

// roles has the kind of our endpoints in each role, and the pair of discovery's own that carries their records.
var roles = [2]struct {
	kind                       rtps.Entity
	recordWriter, recordReader rtps.Entity
	reliability                rtps.Reliability // so chosen that each of ours matches any of theirs
}{
	writing: {rtps.UserWriter, rtps.WritersWriter, rtps.WritersReader, rtps.Reliable},
	reading: {rtps.UserReader, rtps.ReadersWriter, rtps.ReadersReader, rtps.BestEffort},
}

// local is what our readers and writers have in common.
type local struct {
	p        *Participant
	topic    Topic
	role     role
	record   rtps.Record // whose GUID has no prefix until it is sent
	sequence int64       // of its latest record or goodbye
	hidden   bool
	reader   *Reader // if it is one
}

// GUID is the endpoint's name, once its participant has joined.
func (l *local) GUID() GUID { return GUID{Prefix: l.p.link.Prefix, Entity: l.record.GUID.Entity} }

// Matched is the number of the others' endpoints that fit this one, and whose participants have acknowledged it.
// A sample that is written before then may be lost. A program that was killed counts until its lease ends.
func (l *local) Matched() (n int) {
	p := l.p
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.endpoints {
		e := &p.endpoints[i]
		if e.match == l && !l.hidden && p.peer(e.guid.Prefix).acked[l.role] >= l.sequence {
			n++
		}
	}
	return n
}

// catalog holds our endpoints of one role, in the order of their records' sequence numbers.
type catalog struct {
	locals []*local
	last   int64
}

func (p *Participant) addLocal(l *local, r role, topic Topic) {
	if p.link.Send != nil {
		panic("dds: a reader or a writer was made after Join")
	}
	key := rtps.Entity(len(p.catalogs[writing].locals) + len(p.catalogs[reading].locals) + 1)
	l.p = p
	l.topic = topic
	l.role = r
	l.record = rtps.Record{
		GUID:  GUID{Entity: key<<8 | roles[r].kind},
		Topic: []byte(topic.Name), Type: []byte(topic.Type), UserData: []byte(topic.UserData),
		Reliability: roles[r].reliability,
	}
	p.catalogs[r].locals = append(p.catalogs[r].locals, l)
	p.catalogs[r].renew(l)
}

// renew gives l's record the next sequence number, which leaves a gap where it was.
func (c *catalog) renew(l *local) {
	c.last++
	l.sequence = c.last
	slices.SortFunc(c.locals, func(a, b *local) int { return cmp.Compare(a.sequence, b.sequence) })
}

// match finds the one that fits another participant's endpoint.
func (c *catalog) match(theirs *rtps.Record) *local {
	for _, l := range c.locals {
		asksTooMuch := l.role == writing && theirs.Durability > max(l.record.Durability, rtps.Volatile)
		if l.topic.Name == string(theirs.Topic) && l.topic.Type == string(theirs.Type) && !asksTooMuch {
			return l
		}
	}
	return nil
}

func (c *catalog) check() error {
	for _, l := range c.locals {
		t := l.topic
		switch {
		case t.Name == "" || t.Type == "" || max(len(t.Name), len(t.Type), len(t.UserData)) > MaxName:
			return fmt.Errorf("DDS topic %q of type %q: each name must have 1 to %d bytes, and user data no more",
				t.Name, t.Type, MaxName)
		case t.MaxSize < 0 || t.MaxSize > MaxSampleSize:
			return fmt.Errorf("DDS topic %q has samples of %d bytes; the limit is %d", t.Name, t.MaxSize, MaxSampleSize)
		case c.match(&l.record) != l:
			return fmt.Errorf("DDS topic %q of type %q is opened twice", t.Name, t.Type)
		}
	}
	return nil
}
