package unitreedds

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/hal/factory"
)

const (
	// A robot lies when every calf is within lyingMargin of its rest angle, or folded further, and no joint moves
	// faster than lyingSpeed. The calves of a standing one are a radian away.
	lyingMargin = 0.3 // rad
	lyingSpeed  = 0.5 // rad/s
	// restartTime is the silence after which another writer of states is taken for the same robot, restarted.
	restartTime = time.Second
	// longestJump bounds a jump in the states' sequence numbers that is counted as lost states.
	longestJump = 1 << 16
	// maxName bounds a controller's name, which goes into messages. Those that are known have up to 8 bytes.
	maxName = 64
	// lastCharge, in percent, leaves a few minutes of walking.
	lastCharge = 10
)

// sighting is when something was last heard, and from whom.
type sighting struct {
	ever   bool
	at     time.Duration
	writer dds.GUID
}

func (s sighting) since(t time.Duration) bool { return s.ever && s.at >= t }

// heard is all that has arrived so far.
type heard struct {
	state, secondRobot sighting
	damaged            bool // a state
	board              board
	// lyingFrom is when the robot was last seen not to lie, or first seen at all.
	lyingFrom time.Duration
	// commandedAt is when the robot last said that commands reach it.
	commandedAt time.Duration

	// command is another program's. rival is one that came from a different program than the one before it.
	command, rival sighting

	// named says that a request since the last forget was answered with controller, which is "" for none.
	named      bool
	controller string
	// code is that of the last of those requests that was refused, or 0.
	code int32
}

// listener takes the participant's samples, on its goroutine.
type listener struct {
	factory.Host
	report   factory.Report
	sequence int64
	// Each of these is told once.
	alarmed, drained bool

	mu              sync.Mutex
	heard           heard
	firstID, lastID int64 // of the requests whose answers count; 0 for none
}

func (h *listener) latest() heard {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.heard
}

// state takes a sample of the robot's state.
func (h *listener) state(s dds.Sample) {
	board, sound := decodeState(s.Payload, len(h.Description.Joints), &h.report)
	h.mu.Lock()
	defer h.mu.Unlock()
	n := &h.heard
	same := n.state.ever && s.Writer == n.state.writer
	if !same && n.state.since(s.At-restartTime) {
		n.secondRobot = sighting{true, s.At, s.Writer}
		return
	}
	if jump := s.Sequence - h.sequence; same && jump > 1 && jump < longestJump {
		h.Inbox.Missed(uint32(jump - 1))
	}
	h.sequence = s.Sequence
	if !sound {
		n.damaged = true
		h.Inbox.Missed(1)
		return
	}

	if !same || !lies(&h.report.State, h.Description) {
		n.lyingFrom = s.At
	}
	n.state = sighting{true, s.At, s.Writer}
	n.board = board
	if board.flags&flagNoCommands == 0 {
		n.commandedAt = s.At
	}
	h.Inbox.Deliver(&h.report, s.At)
	h.warnOfBattery(board)
}

func (h *listener) warnOfBattery(board board) {
	if board.batteryAlarm() && !h.alarmed {
		h.alarmed = true
		h.Note("The robot's battery gives an alarm. Sit the robot down, and look at it.")
	}
	if board.hasBattery() && board.charge < lastCharge && !h.drained {
		h.drained = true
		h.Note("The robot's battery is nearly empty. Sit the robot down, and charge it.")
	}
}

func lies(s *hal.State, d *hal.Description) bool {
	for i := range factory.Joints {
		folded := i%3 != 2 || s.Position[i] <= d.Joints[i].Rest+lyingMargin
		if !folded || !(max(s.Velocity[i], -s.Velocity[i]) <= lyingSpeed) {
			return false
		}
	}
	return true
}

// command hears every publisher but us. Samples count, not writers: that of a stopped program lingers.
func (h *listener) command(s dds.Sample) {
	h.mu.Lock()
	defer h.mu.Unlock()
	latest := sighting{true, s.At, s.Writer}
	if last := h.heard.command; last.ever && last.writer != s.Writer {
		h.heard.rival = latest
	}
	h.heard.command = latest
}

// expect lets the answer to a request count.
func (h *listener) expect(id int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.firstID == 0 {
		h.firstID = id
	}
	h.lastID = id
}

// forget drops the answers to all requests so far, even those that are still on their way.
func (h *listener) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.firstID, h.lastID = 0, 0
	h.heard.named, h.heard.code = false, 0
}

func (h *listener) response(from service, s dds.Sample) {
	answer, err := decodeResponse(s.Payload)
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil || h.firstID == 0 || answer.id < h.firstID || answer.id > h.lastID {
		return
	}
	if answer.code != 0 {
		h.heard.code = answer.code
		return
	}
	if (api{from, answer.api}) != askController {
		return
	}
	// An answer with no name in it must not pass for an empty name.
	var running controllerName
	if json.Unmarshal(answer.text, &running) == nil && running.Name != nil && len(*running.Name) <= maxName {
		h.heard.named, h.heard.controller = true, *running.Name
	}
}
