package bno085

import "time"

const (
	// listenTime lets a chip that has just been switched on finish its greeting, before which nothing may be written.
	listenTime = 20 * time.Millisecond
	// bootTimeout is the least that the maker's code allows. The chip takes about 100 ms.
	bootTimeout = 2 * time.Second
	// A request is repeated after answerTimeout, since the UART may drop it. After maxTries the chip is reset.
	answerTimeout = 150 * time.Millisecond
	maxTries      = 4
	// resetAfter is how long a chip that is set up may give no sample.
	resetAfter = time.Second
	// A restart gives a new yaw. Samples are withheld for this long, so that the robot's rule for a silent IMU acts.
	restartPause = 200 * time.Millisecond
)

// The steps from power-on to measuring.
const (
	stepListen = iota
	stepReset
	stepIdentify
	stepCalibrate
	stepRotation
	stepGyro
	stepAcceleration
	stepMeasure
)

// requests are by step. The chip cannot run all three reports at their highest rates.
var requests = [stepMeasure]request{
	stepReset:        resetRequest,
	stepIdentify:     productRequest,
	stepCalibrate:    calibrateAccelerometerOnly,
	stepRotation:     featureRequest(idGameRotation, 5*time.Millisecond),
	stepGyro:         featureRequest(idGyro, 5*time.Millisecond),
	stepAcceleration: featureRequest(idAcceleration, 10*time.Millisecond),
}

// hub is the conversation with the chip.
type hub struct {
	step  int
	tries int
	// due is when the step's request is next to be sent. While listening or measuring, it is when to reset the chip.
	due       time.Duration
	sequences sequences
	packet    [headerSize + featureSize]byte

	sampler sampler
	// measured says that there has been a sample, and quietUntil ends the pause after a restart.
	measured   bool
	quietUntil time.Duration
	// slowest is the longest interval that the chip has granted to the rotation or the gyro.
	slowest time.Duration
	heard   bool
}

func newHub(now time.Duration) *hub { return &hub{due: now + listenTime} }

func (h *hub) enter(step int, now time.Duration) {
	h.step, h.tries, h.due = step, 0, now
	if step == stepMeasure {
		h.due = now + resetAfter
	}
}

// next gives a packet to send now, or nil.
func (h *hub) next(now time.Duration) []byte {
	if now < h.due {
		return nil
	}
	if h.step == stepListen || h.step == stepMeasure || h.tries == maxTries {
		h.enter(stepReset, now)
	}
	h.tries++
	h.due = now + answerTimeout
	if h.step == stepReset {
		h.due = now + bootTimeout
	}
	return h.sequences.appendPacket(h.packet[:0], requests[h.step])
}

// take handles a packet that came at a time.
func (h *hub) take(channel byte, body []byte, now time.Duration) {
	if len(body) == 0 {
		return
	}
	h.heard = true
	switch channel {
	case channelReset:
		if len(body) == 1 && body[0] == resetByte {
			h.restarted(now)
		}
	case channelControl:
		for r, rest := cutReport(body, &controlSizes); r != nil; r, rest = cutReport(rest, &controlSizes) {
			h.takeAnswer(r, now)
		}
	case channelReports:
		// Before the reset, the chip may still be streaming for an earlier program.
		if h.step == stepMeasure {
			h.takeReports(body, now)
		}
	}
}

// restarted is for a reset, whether or not it was asked for. Every report is off after it.
func (h *hub) restarted(now time.Duration) {
	h.sampler = sampler{}
	h.sequences = sequences{}
	h.slowest = 0
	if h.measured {
		h.quietUntil = now + restartPause
	}
	h.enter(stepIdentify, now)
}

func (h *hub) takeAnswer(report []byte, now time.Duration) {
	var answered bool
	switch h.step {
	case stepIdentify:
		answered = report[0] == idProductAnswer
	case stepCalibrate:
		// A refusal leaves the chip's defaults, which also work.
		answered = report[0] == idCommandAnswer && report[2] == commandCalibration
	case stepRotation, stepGyro, stepAcceleration:
		answered = report[0] == idFeatureAnswer && report[1] == requests[h.step].body[1] && featureInterval(report) > 0
		if answered && h.step != stepAcceleration {
			h.slowest = max(h.slowest, featureInterval(report))
		}
	}
	if answered {
		h.enter(h.step+1, now)
	}
}

func (h *hub) takeReports(body []byte, now time.Duration) {
	eachMeasurement(channelReports, body, func(m measurement) { h.sampler.add(m, now) })
	if s, ok := h.sampler.sample(); ok {
		h.measured = true
		h.due = s.At + resetAfter
	}
}

// measuring reports whether the sampler's samples may be used.
func (h *hub) measuring(now time.Duration) bool { return h.step == stepMeasure && now >= h.quietUntil }
