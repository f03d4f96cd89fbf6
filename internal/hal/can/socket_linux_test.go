package can

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/must"
)

// A pair of packet sockets passes one frame to a call and fills up, as a CAN socket does. `make vcan` has the rest.
func TestASocketPassesWholeFramesAndNeverWaitsToWrite(t *testing.T) {
	const kind = unix.SOCK_SEQPACKET | unix.SOCK_NONBLOCK
	pair := must.Get(unix.Socketpair(unix.AF_UNIX, kind, 0))
	s, far := newSocket(pair[0], must.Get(unix.Dup(pair[0]))), pair[1]
	defer s.Close()
	frames := []Frame{sample(DamiaoUSB), sample(SocketCAN), sample(RobStrideUSB)}
	var records []byte
	for _, f := range frames {
		records = appendRecord(records, f)
	}
	if err := s.Write(records, 0); err != nil {
		t.Fatal(err)
	}
	in := make([]byte, bus.MaxFrame)
	for _, f := range frames {
		n := must.Get(unix.Read(far, in))
		bustest.Same(t, "written", in[:n], appendKernelFrame(nil, &f))
		must.Get(unix.Write(far, in[:n]))
		must.Get(unix.Write(far, in[:5])) // which is no frame
	}
	bustest.Same(t, "read", in[:must.Get(s.Read(in, 0))], records)
	if _, err := s.Read(in, 0); !errors.Is(err, hal.ErrTimeout) {
		t.Errorf("with nothing to read: %v", err)
	}

	var err error
	for err == nil {
		err = s.Write(records, 0)
	}
	unix.Close(far)
	if _, readErr := s.Read(in, 0); !errors.Is(err, hal.ErrTimeout) || !errors.Is(readErr, hal.ErrDisconnected) {
		t.Errorf("a full queue gives %v, and a lost interface %v", err, readErr)
	}
}
