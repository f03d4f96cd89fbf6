package rtps

import (
	"math"
	"net/netip"
	"time"

	"github.com/trotrt/trot/internal/dds/cdr"
)

const (
	// The standard's ids of parameters.
	paramEnd              = 0x01
	paramLease            = 0x02
	paramTopic            = 0x05
	paramType             = 0x07
	paramVersion          = 0x15
	paramVendor           = 0x16
	paramReliability      = 0x1a
	paramDurability       = 0x1d
	paramUserData         = 0x2c
	paramEndpointLocator  = 0x2f
	paramDataLocator      = 0x31
	paramDiscoveryLocator = 0x32
	paramParticipant      = 0x50
	paramBuiltins         = 0x58
	paramEndpoint         = 0x5a
	paramKeyHash          = 0x70
	paramStatus           = 0x71
)

const (
	statusGone  = 3    // disposed and unregistered
	locatorUDP4 = 1    // other kinds, such as shared memory, are skipped
	allBuiltins = 0x3f // a reader and a writer each for participants, writers and readers
)

// Reliability is zero where a record leaves it out. A writer is then reliable, and a reader best effort.
type Reliability uint32

// The two reliabilities.
const (
	BestEffort Reliability = 1
	Reliable   Reliability = 2
)

// Durability says what a reader that joins late receives. A writer must offer at least what a reader asks.
type Durability uint32

// The durabilities that we offer.
const (
	Unstated Durability = iota // means Volatile
	Volatile
	TransientLocal
)

// MaxLocators is how many addresses of one kind are read from a record. A host announces one for each of its
// interfaces, and one that runs containers has many.
const MaxLocators = 16

// Locators lists unicast IPv4 addresses.
type Locators struct {
	list [MaxLocators]netip.AddrPort
	n    int
}

// Add appends an address, if there is room.
func (l *Locators) Add(address netip.AddrPort) {
	if l.n < len(l.list) {
		l.list[l.n] = address
		l.n++
	}
}

// All is the addresses, in the sender's order.
func (l *Locators) All() []netip.AddrPort { return l.list[:l.n] }

// Record describes a participant, a writer or a reader. Its slices point into the payload that it was read from.
type Record struct {
	GUID     GUID
	UserData []byte
	Data     Locators // where samples go. An endpoint with none uses its participant's

	// Of a participant.
	Discovery Locators
	Lease     time.Duration // zero if it is not stated

	// Of an endpoint.
	Topic, Type []byte
	Reliability Reliability
	Durability  Durability
}

// IsReliable applies the default of an endpoint's record that came from the given discovery writer.
func (r *Record) IsReliable(writer Entity) bool {
	return r.Reliability == Reliable || r.Reliability == 0 && writer == WritersWriter
}

// Read fills r from the payload of a discovery writer's Data.
func (r *Record) Read(payload []byte) error {
	*r = Record{}
	list := cdr.DecodeParameters(payload)
	for {
		id, value, more := nextParameter(&list)
		if !more {
			break
		}
		r.readParameter(id, &value)
		if value.Err() != nil {
			return ErrMalformed
		}
	}
	if list.Err() != nil || r.GUID == (GUID{}) {
		return ErrMalformed
	}
	return nil
}

func nextParameter(list *cdr.Decoder) (id uint16, value cdr.Decoder, more bool) {
	id = list.Uint16()
	length := int(list.Uint16())
	if id == paramEnd {
		return id, value, false
	}
	value = list.Section(length)
	return id, value, list.Err() == nil
}

func (r *Record) readParameter(id uint16, d *cdr.Decoder) {
	switch id {
	case paramEndpoint:
		r.GUID = readGUID(d)
	case paramParticipant:
		if r.GUID == (GUID{}) { // an endpoint's record names its participant too
			r.GUID = readGUID(d)
		}
	case paramUserData:
		r.UserData = d.Octets()
	case paramDataLocator, paramEndpointLocator:
		readLocator(d, &r.Data)
	case paramDiscoveryLocator:
		readLocator(d, &r.Discovery)
	case paramLease:
		seconds, fraction := time.Duration(d.Uint32()), time.Duration(d.Uint32())
		r.Lease = seconds*time.Second + fraction*time.Second>>32
	case paramTopic:
		r.Topic = d.Text()
	case paramType:
		r.Type = d.Text()
	case paramReliability:
		r.Reliability = Reliability(d.Uint32())
	case paramDurability:
		r.Durability = Volatile + Durability(min(d.Uint32(), math.MaxUint8))
	}
}

func readLocator(d *cdr.Decoder, into *Locators) {
	kind, port := d.Uint32(), d.Uint32()
	address := d.Bytes(16)
	if d.Err() != nil || kind != locatorUDP4 || port == 0 || port > math.MaxUint16 {
		return
	}
	host := netip.AddrFrom4([4]byte(address[12:]))
	if !host.IsMulticast() && !host.IsUnspecified() {
		into.Add(netip.AddrPortFrom(host, uint16(port)))
	}
}

// Record writes a Data that carries r, from the discovery writer for r's kind.
func (b *Builder) Record(writer Entity, sequence int64, r *Record) {
	data := b.beginData(Data, flagPayload, writer, sequence)
	b.beginParameters()
	if writer == ParticipantWriter {
		b.participant(r)
	} else {
		b.endpoint(r)
	}
	if len(r.UserData) > 0 {
		at := b.begin(paramUserData)
		b.e.Octets(r.UserData)
		b.end(at)
	}
	b.e.Uint32(paramEnd)
	b.end(data)
}

// Goodbye writes a Data which says that a participant or an endpoint is gone. Its name is given twice, since
// some readers look for it among the inline parameters, and others in the key.
func (b *Builder) Goodbye(writer Entity, sequence int64, gone GUID) {
	data := b.beginData(Data, flagInlineQoS|flagKey, writer, sequence)
	b.guidParameter(paramKeyHash, gone)
	b.wordParameter(paramStatus, statusGone<<24)
	b.e.Uint32(paramEnd)
	b.beginParameters()
	if writer == ParticipantWriter {
		b.guidParameter(paramParticipant, gone)
	} else {
		b.guidParameter(paramEndpoint, gone)
	}
	b.e.Uint32(paramEnd)
	b.end(data)
}

func (b *Builder) participant(r *Record) {
	b.wordParameter(paramVersion, version)
	b.wordParameter(paramVendor, vendor)
	b.guidParameter(paramParticipant, r.GUID)
	b.wordParameter(paramBuiltins, allBuiltins)
	b.locatorParameters(paramDiscoveryLocator, &r.Discovery)
	b.locatorParameters(paramDataLocator, &r.Data)
	b.wordParameter(paramLease, uint32(r.Lease/time.Second), 0)
}

func (b *Builder) endpoint(r *Record) {
	b.guidParameter(paramEndpoint, r.GUID)
	b.guidParameter(paramParticipant, GUID{r.GUID.Prefix, ParticipantEntity})
	b.textParameter(paramTopic, r.Topic)
	b.textParameter(paramType, r.Type)
	b.wordParameter(paramReliability, uint32(r.Reliability), 0, 0)
	if r.Durability != Unstated {
		b.wordParameter(paramDurability, uint32(r.Durability-Volatile))
	}
	b.locatorParameters(paramEndpointLocator, &r.Data)
}

// beginParameters writes the header of a little-endian parameter list.
func (b *Builder) beginParameters() { b.e.Bytes([]byte{0, 3, 0, 0}) }

func (b *Builder) wordParameter(id uint16, words ...uint32) {
	at := b.begin(id)
	for _, word := range words {
		b.e.Uint32(word)
	}
	b.end(at)
}

func (b *Builder) textParameter(id uint16, text []byte) {
	at := b.begin(id)
	b.e.Text(text)
	b.end(at)
}

func (b *Builder) guidParameter(id uint16, guid GUID) {
	at := b.begin(id)
	b.e.Bytes(guid.Prefix[:])
	b.entity(guid.Entity)
	b.end(at)
}

func (b *Builder) locatorParameters(id uint16, locators *Locators) {
	for _, address := range locators.All() {
		host := address.Addr().As4()
		last := cdr.Bare(host[:], false)
		b.wordParameter(id, locatorUDP4, uint32(address.Port()), 0, 0, 0, last.Uint32())
	}
}
