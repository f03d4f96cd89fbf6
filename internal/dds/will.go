package dds

import (
	"net/netip"
	"slices"
	"time"
)

// willLead is how far a will's sequence numbers lie ahead: decades of samples at 1 kHz.
const willLead = 1 << 40

// Will hands keep the datagrams of count samples, for another process to send from our address if this one dies.
// The readers that are known now take them after anything that is written until the next call, and before
// anything that is written after it. keep must not call the participant.
func (w *Writer) Will(payload []byte, count int, keep func(to netip.AddrPort, datagram []byte)) {
	p := w.p
	p.mu.Lock()
	defer p.mu.Unlock()
	send := p.link.Send
	defer func() { p.link.Send = send }()
	p.link.Send = func(to netip.AddrPort, datagram []byte) error {
		keep(to, slices.Clone(datagram))
		return nil
	}
	w.written = max(w.written, w.willed)
	w.willed = w.written + willLead
	for range count {
		w.willed++
		_ = w.sendToReaders(w.willed, payload, time.Time{}) // nothing is sent, so nothing fails
	}
}
