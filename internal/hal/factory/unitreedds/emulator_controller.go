package unitreedds

import (
	"encoding/json"
	"time"

	"github.com/trotrt/trot/hal"
)

const (
	emulatedName = "mcf"
	// moveTime is how long the controller takes to stand the robot up, or to lay it down.
	moveTime = 1200 * time.Millisecond
	// stopTime is how long it runs on after it has agreed to stop.
	stopTime = 300 * time.Millisecond
)

// controller is the emulated robot's own, with the services that govern it. The zero value is about to stand up.
type controller struct {
	joints []hal.Joint

	off, lying bool
	moving     bool // from and since are set
	from       [hal.MaxJoints]float32
	since      time.Duration
	askedOnce  bool          // it has answered a first request to stop with "busy"
	stopAt     time.Duration // or 0
	command    hal.Command
}

// next is the controller's command, if it has one. The last, once it no longer runs, lets go of the motors,
// whether or not the robot stands.
func (c *controller) next(now time.Duration, s *hal.State) (_ *hal.Command, running bool) {
	if c.off {
		return nil, false
	}
	c.command = hal.Command{}
	if c.stopAt != 0 && now >= c.stopAt {
		c.off = true
		return &c.command, false
	}
	if !c.moving {
		c.moving, c.from, c.since = true, s.Position, now
	}
	progress := min(float32(now-c.since)/float32(moveTime), 1)
	for i, j := range c.joints {
		goal := j.Stand
		if c.lying {
			goal = j.Rest
		}
		c.command.Position[i] = min(max(c.from[i]+progress*(goal-c.from[i]), j.Min), j.Max)
		c.command.Kp[i], c.command.Kd[i] = j.StandKp, j.StandKd
	}
	return &c.command, true
}

func (c *controller) answer(now time.Duration, r waiting) call {
	answer := call{id: r.id, api: r.api}
	asked := api{r.service, r.api}
	switch asked {
	case askController:
		answer.text = []byte(`{"form":"0","name":"` + emulatedName + `"}`)
		if c.off {
			answer.text = []byte(`{"form":"0","name":""}`)
		}
	case stopController:
		if !c.askedOnce || c.stopAt != 0 && !c.off {
			c.askedOnce = true
			answer.code = codeBusy
		} else if !c.off {
			c.stopAt = now + stopTime
		}
	case startController:
		var wanted controllerName
		if json.Unmarshal(r.text, &wanted) != nil || wanted.Name == nil || *wanted.Name != emulatedName {
			answer.code = codeUnknownName
		} else if c.off {
			*c = controller{joints: c.joints}
		}
	case lieDown:
		// It is obeyed only by a robot that stands still.
		if !c.off && !c.lying && c.moving && now-c.since >= moveTime {
			c.lying, c.moving = true, false
		}
	default:
		answer.code = codeUnknownAPI
	}
	return answer
}
