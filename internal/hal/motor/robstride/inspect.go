package robstride

import (
	"errors"
	"fmt"
	"math"

	"github.com/trotrt/trot/internal/hal/can"
)

// The questions that opening asks of each motor, in order.
const (
	aboutMode = iota
	aboutTimeout
	aboutTorqueLimit
	aboutVersion
	questions
)

var parameters = [aboutVersion]uint16{paramMode, paramTimeout, paramTorqueLimit}

// questionTries is how often a motor that gives readings is asked one, before it is taken to have no answer.
const questionTries = 3

// inquiry is what a motor has told of its settings. Each poll asks it for one more.
type inquiry struct {
	values  [len(parameters)]uint32
	known   [questions]bool
	version version

	question int
	tries    int  // of that question
	asking   bool // in the poll under way
	alive    bool // it has given a reading since the last poll
}

// ask is the request for a poll, if any. idle says that the host has not commanded the motor yet.
func (m *motor) ask(idle bool) (can.Frame, bool) {
	if m.asking && m.alive {
		m.tries++
	}
	if m.tries == questionTries || m.question == aboutTimeout && m.model.FixedTimeout {
		m.nextQuestion()
	}
	// Old firmware may take the request for its version as a disable, which must not drop a robot.
	if m.question == aboutVersion && (m.model.flaw == "" || !idle || !m.disabled && m.unread == 0) {
		m.nextQuestion()
	}
	m.asking, m.alive = m.question < questions, false
	switch {
	case m.question < aboutVersion:
		return readRequest(m.id, parameters[m.question]), true
	case m.question == aboutVersion && m.disabled:
		return request(typeDisable, m.id, askVersion), true
	}
	return can.Frame{}, false
}

func (q *inquiry) nextQuestion() {
	q.question++
	q.tries, q.alive = 0, false
}

func (q *inquiry) takeParameter(p parameter) {
	if q.question < aboutVersion && p.index == parameters[q.question] {
		q.values[q.question], q.known[q.question] = p.value, !p.refused
		q.nextQuestion()
	}
}

// takeVersion reports whether a feedback frame holds a version. A wheel that spins backwards can send the same bytes,
// but only while it is not disabled.
func (m *motor) takeVersion(f *can.Frame) bool {
	if _, state := m.model.decodeFeedback(f); state != stateDisabled || !startsWith(f, versionAnswer) {
		return false
	}
	if m.question == aboutVersion {
		m.version, m.known[aboutVersion] = decodeVersion(f), true
		m.nextQuestion()
	}
	return true
}

// mode is a single byte, and what follows it in the answer is not specified.
func (q *inquiry) mode() byte { return byte(q.values[aboutMode]) }

func (q *inquiry) wrongMode() bool { return q.known[aboutMode] && q.mode() != 0 }

// setsTimeout reports whether the host can set the motor's timeout. One that was not heard in time is assumed to.
func (m *motor) setsTimeout() bool {
	return !m.model.FixedTimeout && (m.known[aboutTimeout] || m.question <= aboutTimeout)
}

// Inspect implements bus.Inspector.
func (d *Driver) Inspect(motor int, _, _ float32) (advice []string, err error) {
	m := &d.motors[motor]
	if m.known[aboutVersion] && m.version.before(m.model.soundFrom) && !m.allowsForFlaw() {
		advice = append(advice, fmt.Sprintf("the motor's firmware %v is older than %v, so %s",
			m.version, m.model.soundFrom, m.model.flaw))
	}
	doubt, err := m.inspectModel()
	if doubt != "" {
		advice = append(advice, doubt)
	}
	switch {
	case m.wrongMode():
		return advice, fmt.Errorf("the motor is in run mode %d, expected 0; "+
			"switch it off and on, or set its run_mode with the maker's tool", m.mode())
	case !m.setsTimeout() && !d.Vouched:
		return advice, errors.New("the motor has no timeout that Trot can set, and would keep its last command; " +
			"update its firmware, or set one with the maker's tool and state it as motor_timeout_s")
	}
	return advice, err
}

// allowsForFlaw reports whether robot.yaml already gives the motor the range that its old firmware has.
func (m *motor) allowsForFlaw() bool { return m.model.flaw == oldScale && m.model.Position == 12.5 }

// inspectModel goes by the torque limit, which no motor has above its own range.
func (m *motor) inspectModel() (advice string, err error) {
	const (
		rounding = 1.1 // the manuals give some peaks in two ways
		// The small models' limits are up to 17 N·m. Those of the large ones, whose gains have other scales, from 36.
		largeFrom = 25
	)
	limit := math.Float32frombits(m.values[aboutTorqueLimit])
	if !m.known[aboutTorqueLimit] || !(limit > rounding*m.model.Torque) {
		return "", nil
	}
	found := fmt.Sprintf("the motor's torque limit is %g N·m, but the model %s ends at %g", limit, m.model.Name,
		m.model.Torque)
	if limit >= largeFrom && m.model.Torque < largeFrom {
		return "", fmt.Errorf("%s; correct its `model`, as a larger motor would apply 10 times the kp", found)
	}
	return found + "; check its `model`", nil
}
