package can

import "time"

// The rates of every bus, in bit/s. All the motors that Trot drives come set to them.
const (
	BitRate     = 1_000_000
	DataBitRate = 5_000_000 // for the data of an FD frame
)

const (
	bitTime     = time.Second / BitRate
	dataBitTime = time.Second / DataBitRate
	// tailBits follow the checksum: its delimiter, the acknowledgement, the end of the frame and the gap.
	tailBits = 1 + 2 + 7 + 3
)

// Duration is how long the frame holds the bus, with its stuff bits and the gap after it.
func (f *Frame) Duration() time.Duration {
	var s stuffer
	s.add(0, 1) // the start
	if f.Extended {
		s.add(f.ID>>18, 11)
		s.add(0b11, 2) // SRR and IDE
		s.add(f.ID, 18)
	} else {
		s.add(f.ID, 11)
	}
	if f.FD {
		return f.fdDuration(&s)
	}
	// RTR, and then two bits that are 0 in either format.
	if f.Remote {
		s.add(0b100, 3)
	} else {
		s.add(0b000, 3)
	}
	s.addData(f)
	s.add(uint32(s.crc), 15)
	return time.Duration(s.bits+tailBits) * bitTime
}

// fdDuration goes on from the end of the identifier.
func (f *Frame) fdDuration(s *stuffer) time.Duration {
	if !f.Extended {
		s.add(0, 1) // IDE
	}
	s.add(0b0101, 4) // not remote, FD, reserved, and the switch of rate
	slow := s.bits
	s.add(0, 1) // the sender is error-active
	s.addData(f)
	// The stuff count and the checksum have their stuff bits in fixed places.
	checksum := 4 + 17 + 6
	if f.Size > 16 {
		checksum = 4 + 21 + 7
	}
	return time.Duration(slow+tailBits)*bitTime + time.Duration(s.bits-slow+checksum)*dataBitTime
}

// stuffer counts a frame's bits. After five that are equal, the sender puts in one of the other kind.
type stuffer struct {
	bits, run int
	last      uint32
	crc       uint16 // of a classic frame, in the low 15 bits
}

func (s *stuffer) add(value uint32, width int) {
	const polynomial = 0x4599
	for i := width - 1; i >= 0; i-- {
		bit := value >> i & 1
		s.crc = s.crc<<1 ^ (uint16(bit)^s.crc>>14&1)*polynomial
		if bit != s.last {
			s.last, s.run = bit, 0
		}
		s.bits++
		s.run++
		if s.run == 5 {
			s.bits++
			s.last, s.run = bit^1, 1
		}
	}
}

func (s *stuffer) addData(f *Frame) {
	s.add(uint32(sizeCode(f.Size)), 4)
	if f.Remote {
		return
	}
	for _, b := range f.Payload() {
		s.add(uint32(b), 8)
	}
}

// rank orders frames as arbitration does: the lowest goes first.
func (f *Frame) rank() uint32 {
	if f.Extended {
		// The first 11 bits count first. Among equals, a standard frame beats an extended one.
		return f.ID>>18<<19 | 1<<18 | f.ID&(1<<18-1)
	}
	return f.ID << 19
}
