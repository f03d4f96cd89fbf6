package sim

import (
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

// leastRotor, in kg·m², gives a joint with no armature a rotor that takes some time to cross its backlash.
const leastRotor = 1e-4

// flawedMotors stand between the commands and the engine. Before each step they work out the command under which
// the engine's ideal motors act as they would, so they behave alike on every engine.
type flawedMotors struct {
	motors []motor
	ideal  hal.Command
}

// motor drives one joint of the engine.
type motor struct {
	// It has the commands and readings of joint channel. Its angle reads as sign·angle + shift.
	channel     int
	sign, shift float64

	kpGain, kdGain float64
	limit          float64 // N·m
	// Its torque is at most slope·(noLoadSpeed − speed), unless noLoadSpeed is 0.
	noLoadSpeed, slope float64

	// The rotor may be up to halfPlay from the joint, either way, and is ahead of it by lead.
	halfPlay, lead, inertia float64
	// While the rotor is free, it has an angle, a speed and a torque of its own.
	free                 bool
	angle, speed, torque float64
}

// law is a command for one motor.
type law struct{ position, velocity, kp, kd, feedForward float64 }

func (l *law) torque(angle, speed float64) float64 {
	return l.kp*(l.position-angle) + l.kd*(l.velocity-speed) + l.feedForward
}

// newFlawedMotors returns nil if the engine's own motors will do. The joints are as the engine has them.
func newFlawedMotors(f *flaw.Set, joints []hal.Joint) *flawedMotors {
	wiring := len(f.JointSign) + len(f.JointOffset) + len(f.JointsSwapped)
	if wiring+len(f.Gain)+len(f.KdGain)+len(f.NoLoadSpeed)+len(f.Backlash) == 0 {
		return nil
	}
	motors := make([]motor, len(joints))
	for i, j := range joints {
		m := &motors[i]
		*m = motor{
			channel: i, sign: f.JointSign.Or(j.Name, 1), limit: float64(j.MaxTorque),
			kpGain: f.Gain.Or(j.Name, 1), kdGain: f.KdGain.Or(j.Name, 1), noLoadSpeed: f.NoLoadSpeed[j.Name],
			halfPlay: f.Backlash[j.Name] / 2, inertia: max(float64(j.Armature), leastRotor),
		}
		m.shift = (1-m.sign)*float64(j.Rest) + f.JointOffset[j.Name]
		if m.noLoadSpeed > 0 {
			m.slope = m.limit / (m.noLoadSpeed - f.FullTorqueSpeed[j.Name])
		}
	}
	for _, pair := range f.JointsSwapped {
		a := slices.IndexFunc(joints, func(j hal.Joint) bool { return j.Name == pair[0] })
		b := slices.IndexFunc(joints, func(j hal.Joint) bool { return j.Name == pair[1] })
		if a >= 0 && b >= 0 {
			motors[a].channel, motors[b].channel = b, a
		}
	}
	return &flawedMotors{motors: motors}
}

// command is what the engine should follow in its next step.
func (f *flawedMotors) command(c *hal.Command, s *physics.State, dt float64) *hal.Command {
	out := &f.ideal
	for i := range f.motors {
		m := &f.motors[i]
		if !m.free {
			m.speed = s.Speed[i]
		}
		m.angle = s.Angle[i] + m.lead
		l := m.derate(m.receive(c))
		if m.halfPlay > 0 {
			l = m.crossPlay(l, s.Speed[i], dt)
		}
		out.Position[i], out.Velocity[i] = float32(l.position), float32(l.velocity)
		out.Kp[i], out.Kd[i] = float32(l.kp), float32(l.kd)
		out.Torque[i] = float32(l.feedForward)
	}
	return out
}

// receive takes the motor's part of a command.
func (m *motor) receive(c *hal.Command) law {
	k := m.channel
	return law{
		position:    m.sign * (float64(c.Position[k]) - m.shift),
		velocity:    m.sign * float64(c.Velocity[k]),
		kp:          m.kpGain * float64(c.Kp[k]),
		kd:          m.kdGain * float64(c.Kd[k]),
		feedForward: m.sign * float64(c.Torque[k]),
	}
}

// derate keeps to what the motor can give at its speed. One that is at full voltage acts as a damper towards its
// no-load speed, and the engines are stable with any damper.
func (m *motor) derate(l law) law {
	if m.noLoadSpeed == 0 {
		return l
	}
	wanted := l.torque(m.angle, m.speed)
	switch {
	case wanted > m.slope*(m.noLoadSpeed-m.speed):
		return law{velocity: m.noLoadSpeed, kd: m.slope}
	case wanted < m.slope*(-m.noLoadSpeed-m.speed):
		return law{velocity: -m.noLoadSpeed, kd: m.slope}
	}
	return l
}

// crossPlay moves the rotor by itself, and leaves the joint undriven, unless it would reach an end of the play.
// The limb keeps its armature meanwhile, and the rotor's own momentum is lost when the teeth meet.
func (m *motor) crossPlay(l law, jointSpeed, dt float64) law {
	// The torque is that at the end of the step, or a light rotor would shake.
	torque := l.torque(m.angle+m.speed*dt, m.speed) / (1 + (l.kd+l.kp*dt)*dt/m.inertia)
	m.torque = min(max(torque, -m.limit), m.limit)
	speed := m.speed + m.torque*dt/m.inertia
	lead := m.lead + (speed-jointSpeed)*dt
	m.free = math.Abs(lead) < m.halfPlay
	if m.free {
		m.speed = speed
		m.angle += speed * dt
		return law{}
	}
	m.lead = math.Copysign(m.halfPlay, lead)
	l.position -= m.lead
	return l
}

// follow takes the joints' state after a step.
func (f *flawedMotors) follow(s *physics.State) {
	for i := range f.motors {
		if m := &f.motors[i]; m.free {
			m.lead = min(max(m.angle-s.Angle[i], -m.halfPlay), m.halfPlay)
		}
	}
}

// read gives the joints as the motors report them.
func (f *flawedMotors) read(s *physics.State, out *hal.State) {
	for i := range f.motors {
		m := &f.motors[i]
		speed, torque := s.Speed[i], s.Torque[i]
		if m.free {
			speed, torque = m.speed, m.torque
		}
		out.Position[m.channel] = float32(m.sign*(s.Angle[i]+m.lead) + m.shift)
		out.Velocity[m.channel], out.Torque[m.channel] = float32(m.sign*speed), float32(m.sign*torque)
	}
}
