package robstride

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// step is how far a motor is on its way to being enabled. It gets one frame in each round, so that arming takes no
// more of the bus than walking does. All goes well in two ticks.
type step uint8

const (
	stepWrite  step = iota // its timeout, which it loses with its power
	stepDamp               // so that enabling does not wake an old target
	stepVerify             // read the timeout back, as the answer to a write does not say whether it worked
	stepEnable
	stepRunning
)

const (
	// armingRounds is how long a motor may take over that while the robot is armed: five times what it needs.
	armingRounds = 24
	// lostRounds is how many frames a motor may leave unanswered before it starts again. It may have lost power.
	lostRounds = 4
)

// arming is how far the host has got with enabling one motor.
type arming struct {
	step       step
	sent       bool // the step's frame, and its answer has not come
	unanswered int  // rounds in a row, up to lostRounds
	waited     int  // rounds for which it was to be driven, and was not running
	// lapsed says that it stopped running while it was driven, or never began. It lasts until the host gives up too.
	lapsed bool
	notice string
}

func (a *arming) restart() { a.step, a.sent = stepWrite, false }

func (d *Driver) timeoutCounts() uint32 { return uint32(d.Timeout / timeoutUnit) }

// next is a motor's frame for a round. For a poll, it is one that draws a reading.
func (d *Driver) next(m *motor, poll bool) can.Frame {
	justAnswered := m.unanswered == 0
	m.unanswered = min(m.unanswered+1, lostRounds)
	m.watch(d.drive)
	if d.told && d.drive == hal.Limp {
		m.restart()
		return request(typeDisable, m.id, "")
	}
	if m.step == stepRunning && !m.mute() {
		return m.model.encodeTarget(m.id, m.target)
	}
	if m.step == stepRunning || m.unanswered == lostRounds {
		m.restart()
	}
	// Only a motor that has just answered is set up, so that an enable cannot pile up in a stalled queue.
	if d.told && justAnswered && !m.failed && !m.lapsed && !m.wrongMode() {
		if f, ok := d.setUp(m, poll); ok {
			return f
		}
	}
	if m.mute() {
		return request(typeDisable, m.id, "")
	}
	return m.damping()
}

func (m *motor) damping() can.Frame { return m.model.encodeTarget(m.id, bus.Target{Kd: m.target.Kd}) }

// setUp gives the frame of the motor's step, if the round suits it.
func (d *Driver) setUp(m *motor, poll bool) (can.Frame, bool) {
	if !m.setsTimeout() && m.step == stepWrite {
		m.step = stepDamp
	}
	switch m.step {
	case stepWrite:
		m.step = stepDamp
		return writeRequest(m.id, paramTimeout, d.timeoutCounts()), true
	case stepDamp:
		if m.mute() && poll { // it would give no reading
			return can.Frame{}, false
		}
		m.step = stepVerify
		if !m.setsTimeout() {
			m.step = stepEnable
		}
		return m.damping(), true
	case stepVerify:
		return readRequest(m.id, paramTimeout), !poll
	}
	m.sent = true
	return request(typeEnable, m.id, ""), true
}

// verify takes the answer to a read.
func (a *arming) verify(p parameter, timeout uint32) {
	if a.step != stepVerify || p.index != paramTimeout {
		return
	}
	if p.refused || p.value != timeout {
		a.restart()
	} else {
		a.step = stepEnable
	}
}

// follow takes the state in a reading. A timeout or a restart disables a motor, and sets no fault bit.
func (a *arming) follow(running bool, drive hal.Drive) {
	switch {
	case a.step == stepEnable && a.sent && running:
		a.step, a.sent = stepRunning, false
	case a.step == stepRunning && !running:
		a.restart()
		a.lapsed = drive == hal.Active
	}
}

// watch counts a round, and gives up on a motor that does not get to run.
func (a *arming) watch(drive hal.Drive) {
	if drive != hal.Active {
		a.waited, a.lapsed = 0, false
		return
	}
	if a.step == stepRunning || a.lapsed {
		return
	}
	a.waited++
	if a.waited < armingRounds {
		return
	}
	a.lapsed = true
	a.notice = "the motor does not confirm its timeout, and so is not enabled; update its firmware"
	if a.step == stepEnable {
		a.notice = "the motor stays disabled; look at it with the maker's tool"
	}
}

// Notice implements bus.Noticer.
func (d *Driver) Notice(motor int) string {
	m := &d.motors[motor]
	text := m.notice
	m.notice = ""
	return text
}
