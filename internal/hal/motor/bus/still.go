package bus

import "time"

// A robot is still when no joint has moved by stillWithin for stillTime, which is a mean of 0.1 rad/s.
// Angles say that better than speeds do, whose noise is of the same size.
const (
	stillWithin = 0.05 // rad
	stillTime   = 500 * time.Millisecond
	// settleTimeout is how long Open waits for that. A damped robot sinks from standing in a few seconds.
	settleTimeout = 10 * time.Second
)

// watchMotion takes in one poll, and reports whether the robot is still.
func (r *Robot) watchMotion(now time.Duration) bool {
	for _, l := range r.lines {
		for i := range l.motors {
			m := &l.motors[i]
			moved := (m.reading.Position - m.anchor) / m.Gear
			if max(moved, -moved) > stillWithin || r.silent(m) {
				m.anchor, r.movedAt = m.reading.Position, now
			}
		}
	}
	return now-r.movedAt >= stillTime
}

// damps reports whether the line's motors are polled with damping from the time that it is opened.
func (l *line) damps() bool {
	_, repeats := l.Protocol.(Repeater)
	return repeats
}

// awaitStillness lets down a robot that an earlier program left standing.
func (r *Robot) awaitStillness() {
	r.pollUntil(settleTimeout, func() bool { return r.settled })
	if !r.settled {
		r.config.Warn("the robot keeps moving; its motors stay damped until it has lain still for half a second")
	}
	for _, l := range r.lines {
		for i := range l.motors {
			if l.motors[i].offRest {
				r.config.Warn(r.name(l, i) + " is too far from its rest angle to tell which turn the motor is on; " +
					"lay the robot in its rest pose, or calibrate it")
			}
		}
	}
}
