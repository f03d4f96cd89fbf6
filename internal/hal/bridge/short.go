package bridge

import "github.com/trotrt/trot/internal/hal/bridge/wire"

// shortener leaves fields out of a command only when the device is known to hold the one before it.
// So after any loss the next command is whole, and the motors get just what whole commands would have given them.
type shortener struct {
	base wire.Base
	// A device counts each frame that it misses, so a later state with no new link error shows that it has the base.
	confirmed bool
	buffer    []byte
}

// heard takes note of a state.
func (s *shortener) heard(newErrors bool) {
	s.confirmed = true
	if newErrors {
		s.base.Forget()
	}
}

// pack gives the frame numbered seq for a whole command's payload.
func (s *shortener) pack(seq uint16, whole []byte) (wire.Kind, []byte) {
	short, ok := s.base.Shorten(s.buffer, whole)
	ok = ok && s.confirmed
	s.base.Set(seq, whole)
	s.confirmed = false
	if !ok {
		return wire.KindCommand, whole
	}
	return wire.KindShort, short
}
