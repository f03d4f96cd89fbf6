package backend

import "fmt"

// The words by which robot.yaml knows the rows of each table.
var (
	Backends  = words(backends)
	Protocols = words(protocols)
	IMUs      = words(imus)
)

// CheckProtocol finds what a bus's protocol has left out, or states otherwise than its driver.
func CheckProtocol(h *Hardware, index int) error {
	p := h.Backend.(*Direct).Buses[index].Protocol
	if f := p.facts(); f.baud < minBaud || f.gear <= 0 || f.maxID <= f.minID {
		return fmt.Errorf("its facts are incomplete: %+v", f)
	}
	if p.traits(0).LosesTurns != p.driver(motorsOn(index, h.Motors)).Traits().LosesTurns {
		return fmt.Errorf("its traits %+v and its driver disagree on lost turns", p.traits(0))
	}
	return nil
}

// CanListen reports whether the back end gave a way to serve its emulator.
func (e *Emulator) CanListen() bool { return e.listen != nil }
