package gamepad

import "time"

// Action is what a button does.
type Action int

// The actions.
const (
	Stand Action = iota
	Walk
	Sit
	Stop
	Clear
	NextPolicy
	// HoldToWalk lasts until LetGo, which is no button's. If a layout has it, the sticks count only in between.
	HoldToWalk
	LetGo
)

// ActionNames are by Action, and StickNames in the order of Layout.Sticks.
var (
	ActionNames = []string{"stand", "walk", "sit", "stop", "clear", "next_policy", "hold_to_walk"}
	StickNames  = []string{"vx", "vy", "yaw_rate"}
)

// yaw is its place among the sticks.
const yaw = 2

// The highest codes.
const (
	MaxAxis   = 0x3F
	MaxButton = 0x2FF
)

// The first button of a device that calls itself a joystick, and of a gamepad.
const joystickButton, gamepadButton = 0x120, 0x130

// A d-pad is two axes of a hat to some drivers, and four buttons to others.
const (
	hatX, hatY                            = 0x10, 0x11
	dpadUp, dpadDown, dpadLeft, dpadRight = 0x220, 0x221, 0x222, 0x223
)

// Axes and Buttons give the kernel's codes, by where its gamepad convention puts each control.
var (
	Axes = map[string]uint16{
		"left_x": 0, "left_y": 1, "left_z": 2, "right_x": 3, "right_y": 4, "right_z": 5, "dpad_x": hatX, "dpad_y": hatY,
	}
	Buttons = map[string]uint16{
		"south": 0x130, "east": 0x131, "north": 0x133, "west": 0x134,
		"left_bumper": 0x136, "right_bumper": 0x137, "left_trigger": 0x138, "right_trigger": 0x139,
		"select": 0x13A, "start": 0x13B, "home": 0x13C, "left_stick": 0x13D, "right_stick": 0x13E,
		"dpad_up": dpadUp, "dpad_down": dpadDown, "dpad_left": dpadLeft, "dpad_right": dpadRight,
	}
)

// Stick is the axis behind one command. Up and left, which evdev counts down, are positive unless it is Reversed.
type Stick struct {
	Axis          uint16
	Reversed, Off bool
}

// Layout says what each control does.
type Layout struct {
	// DeadZone is the share of a stick's travel that counts as centred.
	DeadZone float32
	Sticks   [3]Stick
	// YawChosen says that the user named the axis for yaw, so that no other may stand in for it.
	YawChosen bool
	Buttons   map[uint16]Action
	// Timeout is how long a command outlasts the gamepad's last report, or 0 for no limit.
	Timeout time.Duration
}

// defaultTimeout lets a stick rest against its end stop for a few paces. Bluetooth may take 20 s to give up on a pad.
const defaultTimeout = 3 * time.Second

// DefaultLayout keeps the modes off north and west, which drivers disagree about.
func DefaultLayout() Layout {
	return Layout{
		DeadZone: 0.15, // a worn stick does not come back to its exact centre
		Timeout:  defaultTimeout,
		Sticks:   [3]Stick{{Axis: Axes["left_y"]}, {Axis: Axes["left_x"]}, {Axis: Axes["right_x"]}},
		Buttons: map[uint16]Action{
			dpadUp: Stand, Buttons["south"]: Walk, dpadDown: Sit, dpadRight: NextPolicy, Buttons["start"]: Clear,
			Buttons["east"]: Stop, Buttons["left_bumper"]: Stop, Buttons["right_bumper"]: Stop,
		},
	}
}
