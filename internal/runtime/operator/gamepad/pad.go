package gamepad

import (
	"bufio"
	"encoding/binary"
	"io"
	"strconv"
)

// nativeRecord is the size of an event: two longs of time, a type, a code and a value.
const nativeRecord = 2*strconv.IntSize/8 + 8

const (
	// Linux's EV_SYN, EV_KEY and EV_ABS, and the codes of the first.
	typeSync, typeKey, typeAxis = 0, 1, 3
	syncReport, syncDropped     = 0, 3
)

// Axis is an axis's value and range. One that the device lacks has an empty range.
type Axis struct{ Value, Min, Max int32 }

func (a Axis) present() bool { return a.Max > a.Min }

// position is from -1 to 1.
func (a Axis) position() float32 {
	if !a.present() {
		return 0
	}
	lo, hi := float64(a.Min), float64(a.Max)
	return float32(min(max((2*float64(a.Value)-lo-hi)/(hi-lo), -1), 1))
}

// State is all of a device's controls.
type State struct {
	Axes [MaxAxis + 1]Axis
	// Keys are the buttons that are held, and Has those that the device has.
	Keys, Has [MaxButton + 1]bool
}

// held takes a hat for the four buttons that other drivers make of the same d-pad.
func (s *State) held(button uint16) bool {
	if button >= dpadUp && button <= dpadRight {
		x, y := s.Axes[hatX].position(), s.Axes[hatY].position()
		hat := [...]float32{-y, y, -x, x} // up, down, left, right
		return s.Keys[button] || hat[button-dpadUp] > 0.5
	}
	return s.Keys[button]
}

// Device is an open event device. Close ends a Read that waits.
type Device interface {
	io.ReadCloser
	Name() string
	// State asks the kernel.
	State() (State, error)
}

// Listener hears from a gamepad, on one goroutine.
type Listener interface {
	// Sticks gives each command from -1 to 1, whenever one changes.
	Sticks([3]float32)
	Act(Action)
	// Heard follows every report, whatever was in it. It is the only sign that a gamepad is still in range.
	Heard()
	// Lost says that the device is gone. Its sticks count as centred from then on.
	Lost()
	// Note is for the user. It must not wait for output, since its caller also carries the stop button.
	Note(string)
}

// pad is one connection.
type pad struct {
	Layout   // a copy, since it is fitted to the device
	device   Device
	listener Listener

	now, reported State
	sticks        [3]float32
	centred       bool // ever; a trigger taken for a stick must not send the robot off
	holding       bool // to walk
}

// listen runs until the device fails. record is the size of an event.
func listen(device Device, record int, layout *Layout, listener Listener) error {
	p := &pad{Layout: *layout, device: device, listener: listener}
	if err := p.resync(); err != nil {
		return err
	}
	p.introduce()
	defer p.hold(false)

	events := bufio.NewReaderSize(device, 64*record)
	event := make([]byte, record)
	dropped := false // the kernel has lost events since the last report
	for {
		if _, err := io.ReadFull(events, event); err != nil {
			return err
		}
		body := event[record-8:] // after the time
		kind := binary.NativeEndian.Uint16(body)
		code := binary.NativeEndian.Uint16(body[2:])
		value := int32(binary.NativeEndian.Uint32(body[4:]))
		switch {
		case kind == typeSync && code == syncDropped:
			dropped = true
		case kind == typeSync && code == syncReport && dropped:
			if err := p.resync(); err != nil {
				return err
			}
			dropped = false
		case kind == typeSync && code == syncReport:
			p.report(true)
			listener.Heard()
		case kind == typeKey && code <= MaxButton:
			p.now.Keys[code] = value != 0
		case kind == typeAxis && code <= MaxAxis:
			p.now.Axes[code].Value = value
		}
	}
}

// resync starts from the kernel's state. Of the buttons that it finds held, only a stop counts.
func (p *pad) resync() (err error) {
	p.now, err = p.device.State()
	if err != nil {
		return err
	}
	p.report(false)
	return nil
}

// report tells the listener what has changed. witnessed says that the changes came as events, and so are new.
func (p *pad) report(witnessed bool) {
	mustHold := p.reportButtons(witnessed)
	p.reportSticks(mustHold)
}

// reportButtons returns whether the layout has a button that must be held to walk.
func (p *pad) reportButtons(witnessed bool) (mustHold bool) {
	var pressed, held, mapped [HoldToWalk + 1]bool
	for button, action := range p.Buttons {
		mapped[action] = true
		if p.now.held(button) {
			held[action] = true
			pressed[action] = pressed[action] || !p.reported.held(button)
		}
	}
	p.reported = p.now
	for i, isPressed := range pressed[:HoldToWalk] {
		action := Action(i)
		if isPressed && (action == Stop || witnessed && !held[Stop]) {
			p.listener.Act(action)
		}
	}
	newlyHeld := witnessed && pressed[HoldToWalk]
	p.hold(held[HoldToWalk] && !held[Stop] && (p.holding || newlyHeld))
	return mapped[HoldToWalk]
}

func (p *pad) reportSticks(mustHold bool) {
	var sticks [3]float32
	for i, s := range p.Sticks {
		at := p.now.Axes[s.Axis].position()
		if beyond := (max(at, -at) - p.DeadZone) / (1 - p.DeadZone); beyond > 0 && !s.Off {
			sticks[i] = beyond
			if (at > 0) != s.Reversed {
				sticks[i] = -beyond
			}
		}
	}
	if !p.centred && sticks == [3]float32{} {
		p.centred = true
		p.fitSticks()
	}
	if mustHold && !p.holding {
		sticks = [3]float32{}
	}
	if p.centred && sticks != p.sticks {
		p.sticks = sticks
		p.listener.Sticks(sticks)
	}
}

func (p *pad) hold(holding bool) {
	if holding && !p.holding {
		p.listener.Act(HoldToWalk)
	} else if !holding && p.holding {
		p.listener.Act(LetGo)
	}
	p.holding = holding
}
