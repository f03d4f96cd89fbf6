package bus

// What a split function returns when p does not start with a whole, sound frame.
const (
	Partial = 0  // it may, given more bytes
	Noise   = -1 // it cannot
)

// MaxFrame bounds a frame in a Stream.
const MaxFrame = 512

// Stream cuts bytes into frames. After noise it tries again at the very next
// byte, so a false start hides no frame behind it. The zero value is ready.
type Stream struct {
	held [2 * MaxFrame]byte
	n    int
	// Skipped counts the bytes that began no frame.
	Skipped int
}

// Feed calls each for every frame that in completes; the frame is valid during
// that call. split gives the size of the frame that starts its argument, which is never empty.
func (s *Stream) Feed(in []byte, split func([]byte) int, each func(frame []byte)) {
	for len(in) > 0 {
		n := copy(s.held[s.n:], in)
		rest := s.held[:s.n+n]
		in = in[n:]
		for len(rest) > 0 {
			size := split(rest)
			if size > 0 {
				each(rest[:size])
				rest = rest[size:]
			} else if size == Noise || len(rest) >= MaxFrame {
				rest = rest[1:]
				s.Skipped++
			} else {
				break
			}
		}
		s.n = copy(s.held[:], rest)
	}
}

// Reset forgets an unfinished frame.
func (s *Stream) Reset() { s.n = 0 }

// Starts reports whether p agrees with a header as far as both go.
func Starts(p []byte, header string) bool {
	n := min(len(p), len(header))
	return string(p[:n]) == header[:n]
}
