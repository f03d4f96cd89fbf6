package diagnose

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/record"
)

const (
	// An excerpt lasts this long, or up to twice as long at the end of a walk. That is a dozen strides.
	excerptTime = 6 * time.Second
	// maxExcerptTicks shortens the excerpts of a log at over 250 Hz, to bound their memory.
	maxExcerptTicks = 1500
	// A log is cut into this many equal spans at most, and each gives the excerpt in which the joints moved most.
	maxSpans = 12
	// The excerpts that lead up to this many of the latest faults are kept too.
	maxFaults = 3
	// Past this tilt, in rad, the robot is falling, and what follows fits every flaw.
	maxTilt = 0.7
	// absurd is beyond any reading in SI units. It keeps every later sum finite.
	absurd = 1e6
)

// frame is one tick of a robot that is being driven.
type frame struct {
	time float64 // s since the log's first tick
	// latency is the host's own time from the state to the command, in s.
	latency float64
	// sensed reports that the state is a measurement. judged adds that the robot is up, as far as is known.
	sensed, judged bool
	mode           control.Mode
	has            hal.Signals

	angle, speed, torque [hal.MaxJoints]float32
	attitude             geom.Quat
	gyro, acceleration   geom.Vec

	// The command asks for a torque of drive − kp·angle − kd·speed.
	drive, kp, kd [hal.MaxJoints]float32
}

// excerpt is a few seconds of frames with no gap in the log.
type excerpt struct {
	frames []frame
	// travel is how far the joints moved in all, in rad.
	travel float64
	// faulted reports that a fault came right after it.
	faulted bool
}

func (x *excerpt) start() float64 { return x.frames[0].time }
func (x *excerpt) end() float64   { return x.frames[len(x.frames)-1].time }

// gives reports whether every state has a signal.
func (x *excerpt) gives(signal hal.Signals) bool {
	return !slices.ContainsFunc(x.frames, func(f frame) bool { return f.sensed && f.has&signal == 0 })
}

// sampler picks a bounded number of excerpts from a log of any length.
type sampler struct {
	joints int
	length int // of an excerpt, in ticks

	pending []frame
	cut     int // how many excerpts there have been
	span    int // how many of them compete for each place in busiest
	busiest []*excerpt
	faulted []*excerpt

	ticks  int64
	driven float64 // s
	period float64 // s
	// fault is the latest fault, or else the first refusal to stand up.
	fault control.Fault
}

func newSampler(h *record.Header) *sampler {
	length := min(max(int(excerptTime/h.Period), 1), maxExcerptTicks)
	return &sampler{joints: len(h.Robot.Joints), length: length, span: 1, period: h.Period.Seconds()}
}

func (s *sampler) add(t *record.Tick) {
	s.ticks++
	mode := t.Out.Mode
	if mode == control.ModeDamping {
		s.fault = t.Out.Fault
	} else if mode == control.ModePassive && s.fault.Code == control.FaultNone {
		s.fault = t.Out.Warning
	}
	if mode != control.ModeStandingUp {
		s.skipFirstHalfOfStandUp()
	}
	driven := mode == control.ModeStandingUp || mode == control.ModeStand || mode == control.ModePolicy
	f := s.frameOf(t)
	backward := len(s.pending) > 0 && f.time <= s.pending[len(s.pending)-1].time
	unbroken := len(s.pending) > 0 && t.Lost == 0 && !backward
	if unbroken && mode == control.ModeDamping {
		f.judged = false // but the state that made the fault may show a sensor's flaw
		s.pending = append(s.pending, f)
	}
	if !driven || !unbroken {
		s.flush(len(s.pending), mode == control.ModeDamping)
	}
	if !driven {
		return
	}
	s.driven += s.period
	s.pending = append(s.pending, f)
	if len(s.pending) >= 2*s.length {
		s.flush(s.length, false)
	}
}

// skipFirstHalfOfStandUp leaves out the ticks on which knees or the belly may still be on the floor.
func (s *sampler) skipFirstHalfOfStandUp() {
	first := len(s.pending)
	for first > 0 && s.pending[first-1].mode == control.ModeStandingUp {
		first--
	}
	for i := range (len(s.pending) - first) / 2 {
		s.pending[first+i].judged = false
	}
}

func (s *sampler) frameOf(t *record.Tick) frame {
	st, cmd := &t.In.State, &t.Out.Command
	f := frame{
		time: (t.Elapsed + t.WakeLate).Seconds(), latency: min(max(t.Delay.Seconds(), 0), 1), mode: t.Out.Mode,
		has: st.Has, angle: st.Position, speed: st.Velocity, torque: st.Torque,
		gyro: geom.Widen(st.Gyro), acceleration: geom.Widen(st.Acceleration), attitude: geom.Quat{W: 1},
	}
	n := s.joints
	if plausible(cmd.Position[:n], cmd.Velocity[:n], cmd.Torque[:n], cmd.Kp[:n], cmd.Kd[:n]) {
		f.kp, f.kd = cmd.Kp, cmd.Kd
		for i := range n {
			f.drive[i] = cmd.Kp[i]*cmd.Position[i] + cmd.Kd[i]*cmd.Velocity[i] + cmd.Torque[i]
		}
	}
	if st.Has&hal.HasTorque == 0 || !plausible(st.Torque[:n]) {
		f.has &^= hal.HasTorque
		f.torque = [hal.MaxJoints]float32{}
	}
	if st.Has&hal.HasAcceleration == 0 || !plausible(st.Acceleration[:]) {
		f.has &^= hal.HasAcceleration
		f.acceleration = geom.Vec{}
	}
	q := geom.Q(st.Quaternion)
	isRotation := math.Abs(dot(q, q)-1) < 0.5 // it need only be fit to normalise
	f.sensed = t.In.Link == control.LinkOK && isRotation &&
		plausible(st.Position[:n], st.Velocity[:n], st.Gyro[:])
	if f.sensed {
		f.attitude = q.Turned(geom.Vec{}) // normalises it
		f.judged = f.attitude.Mat().Z.Z > math.Cos(maxTilt)
	}
	return f
}

func plausible(lists ...[]float32) bool {
	for _, list := range lists {
		for _, v := range list {
			if !(-absurd < v && v < absurd) {
				return false
			}
		}
	}
	return true
}

// flush makes an excerpt of the first n pending frames.
func (s *sampler) flush(n int, faulted bool) {
	if n == 0 {
		return
	}
	x := &excerpt{frames: slices.Clone(s.pending[:n]), faulted: faulted}
	s.pending = slices.Delete(s.pending, 0, n)
	for i := range x.frames {
		if f := &x.frames[i]; f.judged {
			for _, speed := range f.speed[:s.joints] {
				x.travel += math.Abs(float64(speed)) * s.period
			}
		}
	}
	if faulted {
		s.faulted = append(s.faulted, x)
		s.faulted = slices.Delete(s.faulted, 0, max(len(s.faulted)-maxFaults, 0))
	}
	if s.cut == maxSpans*s.span { // every place is taken, so neighbouring spans merge
		for i := range maxSpans / 2 {
			s.busiest[i] = busier(s.busiest[2*i], s.busiest[2*i+1])
		}
		s.busiest = slices.Delete(s.busiest, maxSpans/2, maxSpans)
		s.span *= 2
	}
	if place := s.cut / s.span; place < len(s.busiest) {
		s.busiest[place] = busier(s.busiest[place], x)
	} else {
		s.busiest = append(s.busiest, x)
	}
	s.cut++
}

func busier(a, b *excerpt) *excerpt {
	if b.travel > a.travel {
		return b
	}
	return a
}

// finish returns the excerpts in the order of time.
func (s *sampler) finish() []*excerpt {
	s.skipFirstHalfOfStandUp()
	s.flush(len(s.pending), false)
	all := slices.Clone(s.busiest)
	for _, x := range s.faulted {
		if !slices.Contains(all, x) {
			all = append(all, x)
		}
	}
	slices.SortStableFunc(all, func(a, b *excerpt) int { return cmp.Compare(a.start(), b.start()) })
	return all
}
