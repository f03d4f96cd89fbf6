package gamepad

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// errNoStop refuses a device that could start the robot and not stop it.
var errNoStop = errors.New("no stop button")

const chooseOthers = "under `gamepad` in robot.yaml"

// has takes a hat for the d-pad's buttons, as held does.
func (s *State) has(button uint16) bool {
	switch button {
	case dpadUp, dpadDown:
		return s.Has[button] || s.Axes[hatY].present()
	case dpadLeft, dpadRight:
		return s.Has[button] || s.Axes[hatX].present()
	}
	return s.Has[button]
}

// buttonsFor lists an action's buttons, and reports whether the device has any of them.
func (l *Layout) buttonsFor(action Action, s *State) (buttons []uint16, some bool) {
	for button, a := range l.Buttons {
		if a == action {
			buttons = append(buttons, button)
		}
	}
	slices.Sort(buttons)
	return buttons, slices.ContainsFunc(buttons, s.has)
}

// admit opens a device, and refuses one that has none of the stop buttons.
func (l *Layout) admit(open func() (Device, error)) (Device, error) {
	device, err := open()
	if err != nil {
		return nil, err
	}
	s, err := device.State()
	if err != nil {
		device.Close()
		return nil, fmt.Errorf("%w (%w)", ErrAbsent, err) // it was unplugged just now
	}
	stops, some := l.buttonsFor(Stop, &s)
	if some {
		return device, nil
	}
	defer device.Close()
	var own []uint16
	for button := range uint16(MaxButton + 1) {
		if s.has(button) {
			own = append(own, button)
		}
	}
	return nil, fmt.Errorf("the gamepad %s has %w, and is not used: expected one of %s, and it has %s; "+
		"give one of those as `buttons: {stop: CODE}` %s",
		device.Name(), errNoStop, codes(stops), codes(own), chooseOthers)
}

func codes(buttons []uint16) string {
	var words []string
	for _, button := range buttons {
		words = append(words, fmt.Sprintf("0x%X", button))
	}
	return strings.Join(words, ", ")
}

// Many plain HID pads have their right stick on these axes, where others have their triggers.
const plainRightX, plainRightY = 2, 5

// mayTurnWithPlainAxis reports that the default axis for yaw is missing, and that plainRightX may be the stick.
func (p *pad) mayTurnWithPlainAxis() bool {
	axes := &p.now.Axes
	taken := slices.ContainsFunc(p.Sticks[:], func(s Stick) bool { return s.Axis == plainRightX && !s.Off })
	return !p.YawChosen && !taken && !axes[p.Sticks[yaw].Axis].present() &&
		axes[plainRightX].present() && axes[plainRightY].present()
}

// fitSticks is for the moment at which the sticks are first centred. An axis that is not centred
// with them may be a trigger, which would turn the robot at full rate whenever it was let go.
func (p *pad) fitSticks() {
	at := p.now.Axes[plainRightX].position()
	if p.mayTurnWithPlainAxis() && max(at, -at) <= p.DeadZone {
		p.Sticks[yaw].Axis = plainRightX
		p.listener.Note(fmt.Sprintf("the gamepad turns the robot with its axis %d", plainRightX))
	}
	for i, s := range p.Sticks {
		if !s.Off && !p.now.Axes[s.Axis].present() {
			p.listener.Note(fmt.Sprintf("the gamepad has no axis %d for %s; choose another %s",
				s.Axis, StickNames[i], chooseOthers))
		}
	}
}

// introduce says what the user may not expect of a device that has just been connected.
func (p *pad) introduce() {
	var lacking []string
	for action, name := range ActionNames {
		if buttons, some := p.buttonsFor(Action(action), &p.now); buttons != nil && !some {
			lacking = append(lacking, name)
		}
	}
	if lacking != nil {
		p.listener.Note(fmt.Sprintf("the gamepad has no button for %s; choose others %s",
			strings.Join(lacking, ", "), chooseOthers))
	}
	if !p.centred {
		p.listener.Note("the gamepad's sticks count once they are all centred; if they are, choose other axes " +
			chooseOthers)
	}
	if p.Timeout > 0 {
		p.listener.Note(fmt.Sprintf("the gamepad's speed goes to zero after %v with no input, "+
			"so keep a held stick moving a little; that time is timeout_s %s", p.Timeout, chooseOthers))
	}
}
