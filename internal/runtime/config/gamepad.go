package config

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/yamlfile"
)

// readGamepad starts from the default layout. A button that the file names loses its default action.
func readGamepad(n *yamlfile.Node) gamepad.Layout {
	l := gamepad.DefaultLayout()
	n.Keys("dead_zone", "timeout_s", "sticks", "buttons")
	l.DeadZone = float32(n.Get("dead_zone").FloatIn(0.01, 0.9, float64(l.DeadZone)))
	l.Timeout = readGamepadTimeout(n.Get("timeout_s"), l.Timeout)

	sticks := n.Get("sticks").Keys(gamepad.StickNames...)
	l.YawChosen = sticks.Get("yaw_rate").Present()
	for i, name := range gamepad.StickNames {
		s := sticks.Get(name)
		switch {
		case !s.Present():
		case s.IsMap():
			s.Keys("axis", "reversed")
			l.Sticks[i] = gamepad.Stick{
				Axis:     readControl(s.Get("axis").Required(), gamepad.Axes, gamepad.MaxAxis),
				Reversed: s.Get("reversed").Bool(),
			}
		case s.Text() == "none":
			l.Sticks[i].Off = true
		default:
			l.Sticks[i].Axis = readControl(s, gamepad.Axes, gamepad.MaxAxis)
		}
	}
	for i, s := range l.Sticks {
		sameAxis := func(other gamepad.Stick) bool { return other.Axis == s.Axis && !other.Off }
		if k := slices.IndexFunc(l.Sticks[:i], sameAxis); k >= 0 && !s.Off {
			sticks.Fail("%s and %s are on the same axis; give one of them another, or `none`",
				gamepad.StickNames[k], gamepad.StickNames[i])
		}
	}
	readButtons(n.Get("buttons").Keys(gamepad.ActionNames...), l.Buttons)
	return l
}

func readGamepadTimeout(n *yamlfile.Node, usual time.Duration) time.Duration {
	if n.Present() && n.Text() == "none" {
		return 0
	}
	// A steady thumb is silent for longer than the least, and Linux drops a lost pad sooner than the most.
	const least, most = 0.5, 60
	return time.Duration(n.FloatIn(least, most, usual.Seconds()) * float64(time.Second))
}

func readButtons(n *yamlfile.Node, buttons map[uint16]gamepad.Action) {
	maps.DeleteFunc(buttons, func(_ uint16, a gamepad.Action) bool { return n.Get(gamepad.ActionNames[a]).Present() })
	hold := n.Get(gamepad.ActionNames[gamepad.HoldToWalk])
	holds := hold.Present() && (!hold.IsList() || len(hold.Items()) > 0)
	if holds { // the default button would start a walk with nothing held
		maps.DeleteFunc(buttons, func(_ uint16, a gamepad.Action) bool { return a == gamepad.Walk })
	}

	named := map[uint16]string{}
	for action, name := range gamepad.ActionNames {
		items := []*yamlfile.Node{n.Get(name)}
		if items[0].IsList() || !items[0].Present() {
			items = items[0].Items()
		}
		for _, item := range items {
			code := readControl(item, gamepad.Buttons, gamepad.MaxButton)
			if other, taken := named[code]; taken {
				item.Fail("this button is for %s already", other)
			}
			named[code] = name
			buttons[code] = gamepad.Action(action)
		}
	}

	for action, name := range gamepad.ActionNames[:gamepad.HoldToWalk] {
		if holds && gamepad.Action(action) == gamepad.Walk {
			continue
		}
		hasButton := slices.Contains(slices.Collect(maps.Values(buttons)), gamepad.Action(action))
		// An empty list does without an action on purpose, but there is always a stop.
		waived := n.Get(name).Present() && gamepad.Action(action) != gamepad.Stop
		if !hasButton && !waived {
			n.Fail("this leaves no button for %s; give it one", name)
		}
	}
}

// readControl takes a name, or the kernel's code.
func readControl(n *yamlfile.Node, codes map[string]uint16, most int) uint16 {
	if strings.IndexAny(n.Text(), "0123456789") == 0 {
		return uint16(n.Int(0, most))
	}
	names := slices.Sorted(maps.Keys(codes))
	return codes[names[n.Choice(names...)]]
}
