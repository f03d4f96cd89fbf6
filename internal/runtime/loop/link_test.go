package loop

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

var errBusOff = errors.New("CAN adapter: bus-off")

// listError cannot be compared with ==.
type listError []string

func (e listError) Error() string { return strings.Join(e, " ") }

func TestWhatATickIsToldOfADriversErrors(t *testing.T) {
	unplugged := fmt.Errorf("can0: %w", hal.ErrDisconnected)
	long := strings.Repeat("x", maxErrorText-1)
	var l linkErrors
	for i, c := range []struct {
		write, read error
		link        control.Link
		reset       bool
		text        string
	}{
		{nil, nil, control.LinkOK, false, ""},
		{nil, hal.ErrTimeout, control.LinkTimeout, false, ""},
		{nil, hal.ErrDisconnected, control.LinkDown, false, ""},
		{nil, errBusOff, control.LinkTimeout, false, errBusOff.Error()},
		{nil, fmt.Errorf("again: %w", errBusOff), control.LinkTimeout, false, "again: " + errBusOff.Error()},
		{errBusOff, nil, control.LinkOK, false, errBusOff.Error()},
		{errBusOff, hal.ErrTimeout, control.LinkTimeout, false, errBusOff.Error()},
		{errBusOff, unplugged, control.LinkDown, false, unplugged.Error()},
		{hal.ErrDisconnected, unplugged, control.LinkDown, false, unplugged.Error()},
		{hal.ErrDisconnected, nil, control.LinkDown, false, ""},
		{unplugged, hal.ErrTimeout, control.LinkDown, false, unplugged.Error()},
		{hal.ErrDisconnected, hal.ErrReset, control.LinkDown, true, hal.ErrReset.Error()},
		{hal.ErrReset, hal.ErrDisconnected, control.LinkDown, true, hal.ErrReset.Error()},
		{nil, listError{"a"}, control.LinkTimeout, false, "a"},
		{nil, listError{"b"}, control.LinkTimeout, false, "b"},
		{nil, errors.New(long + "yz"), control.LinkTimeout, false, long + "y"},
		{nil, errors.New(long + "°"), control.LinkTimeout, false, long},
		{nil, errors.New(strings.Repeat("\x80", 2*maxErrorText)), control.LinkTimeout, false, ""},
	} {
		in := control.Input{Link: 9, LinkError: "of the tick before"}
		l.write = c.write
		l.describe(&in, c.read)
		if in.Link != c.link || in.DeviceReset != c.reset || in.LinkError != c.text ||
			in.WriteFailed != (c.write != nil) {
			t.Errorf("case %d: link %d, reset %t, write failed %t, %q", i, in.Link, in.DeviceReset, in.WriteFailed,
				in.LinkError)
		}
	}
}

// wordyError builds its text anew each time.
type wordyError struct{ code int }

func (e *wordyError) Error() string { return fmt.Sprint("the adapter says ", e.code) }

func TestAnErrorThatRepeatsDoesNotAllocate(t *testing.T) {
	r := newRig(t)
	r.read, r.write = &wordyError{1}, &wordyError{2}
	if n := testing.AllocsPerRun(20, func() { r.Tick() }); n != 0 {
		t.Errorf("%g allocations in a tick", n)
	}
}

func TestADriversErrorsEndInAFaultThatRepeatsThem(t *testing.T) {
	for _, c := range []struct {
		write, read error
		code        control.FaultCode
		says        string
	}{
		{nil, errBusOff, control.FaultStateMissing, "does not answer: CAN adapter: bus-off"},
		{errBusOff, nil, control.FaultCommandFailed, "cannot be sent to the robot: CAN adapter: bus-off"},
		{errBusOff, hal.ErrTimeout, control.FaultStateMissing, "does not answer: CAN adapter: bus-off"},
		{nil, hal.ErrReset, control.FaultDisarmed, "was reset, as by a dip in its supply; it last read 21.5 V"},
		{hal.ErrReset, nil, control.FaultDisarmed, "was reset"},
		{nil, hal.ErrDisconnected, control.FaultLinkLost, "port is gone"},
	} {
		r := newRig(t)
		r.ask(control.RequestStand)
		r.state.Voltage = 21.5
		r.Tick()
		r.read, r.write = c.read, c.write
		if got := r.fault(); got.Code != c.code || !strings.Contains(got.Message(), c.says) {
			t.Errorf("writing gives %v and reading %v: %v, %s", c.write, c.read, got.Code, got.Message())
		}
		if r.Tick().WriteFailed != (c.write != nil) {
			t.Errorf("writing gives %v, and the observers are not told so", c.write)
		}
	}
}
