package canbus

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// restartPolls is how many polls may go wholly unanswered before the adapter is started again.
const restartPolls = 3

// Link is a Protocol on a carrier. It implements bus.Protocol and all that a bus may ask of one.
type Link struct {
	Protocol
	carrier *can.Carrier
	frames  Frames
	motors  int
	round   Round
	health  health

	driving    bool // the last command was Active
	owed       int  // replies that the last round still lacks
	probed     int  // the motor to probe: the last that was heard
	heard      bool // any motor has replied since the last poll
	unanswered int  // polls in a row
	everHeard  bool
	fellSilent bool // all motors have stopped answering, and the user has yet to be told
}

// NewLink speaks to a number of motors. The carrier must take the protocol's frames.
func NewLink(p Protocol, motors int, carrier *can.Carrier) *Link {
	frames := p.Frames()
	return &Link{
		Protocol: p, carrier: carrier, frames: frames, motors: motors, unanswered: restartPolls,
		round: Round{
			carrier: carrier, burstSize: carrier.Burst(frames.Command),
			replySize: len(carrier.ToHost.Append(nil, frames.Reply)),
		},
	}
}

// Traits implements bus.Protocol.
func (l *Link) Traits() bus.Traits {
	t := l.Protocol.Traits()
	size := func(f can.Frame) int { return len(l.carrier.ToBus.Append(nil, f)) }
	t.CommandExcess = l.motors * (size(l.frames.Command) - size(l.frames.Poll))
	t.IfSilent = IfSilent(l.carrier)
	if l.carrier == can.SocketCAN {
		t.FixedRate = "1 Mbit/s"
	}
	return t
}

// IfSilent is one more thing to check when no motor on the carrier answers.
func IfSilent(carrier *can.Carrier) string {
	if carrier == can.Slcan {
		return "RobStride's and Damiao's own USB adapters are not slcan: for one of those, set the bus's `carrier`"
	}
	return "the motors must be set to 1 Mbit/s, and the bus needs 120 Ω at each end"
}

// Poll implements bus.Protocol.
func (l *Link) Poll(r *bus.Round, _ bus.Set) {
	l.health.poll()
	l.restartIfSilent(r)
	l.begin(r)
	l.Protocol.Poll(&l.round)
	l.end()
}

// restartIfSilent is for an adapter that was reset, or is bus-off and cannot say so.
func (l *Link) restartIfSilent(r *bus.Round) {
	l.unanswered++
	if l.heard {
		l.unanswered, l.everHeard = 0, true
	} else if l.unanswered >= restartPolls {
		r.Out = append(r.Out, l.carrier.Start(l.frames.Formats)...)
		l.fellSilent = l.fellSilent || l.everHeard && !l.carrier.Reports
		l.unanswered, l.everHeard = 0, false
	}
	l.heard = false
}

// Command implements bus.Protocol.
func (l *Link) Command(r *bus.Round, drive hal.Drive, targets []bus.Target) {
	l.driving = drive == hal.Active
	l.begin(r)
	l.Protocol.Command(&l.round, drive, targets)
	l.end()
}

// begin starts a round. A reply that is missing may mean that its request is still in a queue, which no program can
// empty, and which sends all that it holds once it moves again. So no more targets join it until a motor has answered
// a probe. Damping and disabling are always sent: they do no harm late, and must reach motors that cannot answer.
func (l *Link) begin(r *bus.Round) {
	l.health.round()
	l.round.out, l.round.total = r, 0
	if !l.driving || l.owed == 0 {
		return
	}
	l.round.Send(l.probed, l.Probe(l.probed))
	l.round.endBurst()
	r.Require()
	l.probed = (l.probed + 1) % l.motors // in case that one has died
}

func (l *Link) end() {
	l.round.endBurst()
	l.owed = l.round.total
}

// Split implements bus.Protocol.
func (l *Link) Split(p []byte) int { return l.carrier.ToHost.Split(p) }

// Decode implements bus.Protocol.
func (l *Link) Decode(packet []byte) (int, *bus.Reading) {
	f, _ := l.carrier.ToHost.Parse(packet)
	if f.Event != can.Traffic {
		l.health.report(&f)
		return -1, nil
	}
	if !f.Passes(l.frames.Filters) {
		return -1, nil
	}
	if l.IsCommand(f) {
		l.health.foreignCommand()
		return -1, nil
	}
	motor, reading := l.Protocol.Decode(f)
	if motor >= 0 {
		l.owed = max(l.owed-1, 0)
		l.heard, l.probed = true, motor
		l.health.moving()
	}
	return motor, reading
}

// LineFault implements bus.Watcher.
func (l *Link) LineFault() hal.MotorStatus { return l.health.fault(l.carrier.Reports) }

// Notice implements bus.Noticer.
func (l *Link) Notice(motor int) string {
	if l.fellSilent {
		l.fellSilent = false
		return "no motor on this bus answers, and its adapter does not say why: " +
			"the motors may have lost power, or the adapter may be bus-off or have a stalled queue"
	}
	if noticer, ok := l.Protocol.(bus.Noticer); ok {
		return noticer.Notice(motor)
	}
	return ""
}

// LimitTorque implements bus.Limiter.
func (l *Link) LimitTorque(motor int, most float32) {
	if limiter, ok := l.Protocol.(bus.Limiter); ok {
		limiter.LimitTorque(motor, most)
	}
}
