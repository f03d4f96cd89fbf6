package physics

import "github.com/trotrt/trot/hal"

const (
	// The solver sweeps this often, or until a sweep changes the accelerations by less than this in all.
	// Eight sweeps are enough since each step starts from the last one's forces.
	iterations = 8
	converged  = 0.5
	// An overlap with the ground or an end stop is undone over recovery seconds, at maxRecovery m/s or rad/s at most.
	// Undoing it at once would throw the robot.
	recovery    = 0.02
	maxRecovery = 1
)

// drive is all that acts along one joint. The motor is solved as a bounded impulse like the
// others, so its damping is implicit, stable at any gain, and its torque limit exact.
type drive struct {
	row
	// The motor's impulse is demand − damping·speed, within ±maxImpulse.
	demand, damping, maxImpulse float64
	maxFriction                 float64 // the largest impulse of friction
	slowest, fastest            float64 // the speeds that the end stops allow
	inertia                     float64 // 1/compliance
	implicitScale               float64 // 1/(1 + damping·compliance)

	// Impulses during a step, and torques between steps, which the next one starts from.
	motor, friction, stop float64
}

// approach is the fastest that a gap may close, or the least that an overlap must open, negated.
func approach(gap, dt float64) float64 {
	if gap >= 0 {
		return gap / dt
	}
	return clamp(gap/recovery, maxRecovery)
}

// prepareJoints sets each drive up for the step, and applies a first guess at its impulses.
func (e *Engine) prepareJoints(cmd *hal.Command, dt float64) {
	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		d, n := &b.drive, b.joint
		j, angle := &e.joints[n], e.state.Angle[n]
		d.base = [baseDOF]float64{}
		clear(d.limb)
		d.limb[len(d.limb)-1] = 1
		e.finish(&d.row, e.state.Speed[n])

		kp, kd := float64(cmd.Kp[n]), float64(cmd.Kd[n])
		d.demand = dt * (kp*(float64(cmd.Position[n])-angle) + kd*float64(cmd.Velocity[n]) + float64(cmd.Torque[n]))
		d.damping = dt * kd
		if spring := dt * dt * kp; spring*d.compliance > 1 { // too stiff for the step: judge it at the step's end
			d.damping += spring
		}
		d.maxImpulse = dt * float64(j.MaxTorque)
		d.maxFriction = dt * float64(j.Friction)
		d.slowest = -approach(angle-float64(j.Min), dt)
		d.fastest = approach(float64(j.Max)-angle, dt)
		d.inertia = 1 / d.compliance
		d.implicitScale = 1 / (1 + d.damping*d.compliance)

		d.motor = clamp(d.demand-d.damping*d.speed, d.maxImpulse)
		d.friction *= e.carry
		d.stop *= e.carry
		e.applyImpulse(&d.row, d.motor+d.friction+d.stop)
	}
}

// solveJoints is one sweep over the drives. Each of the three impulses is taken out of the speed, and found afresh.
func (e *Engine) solveJoints() {
	for i := 1; i < len(e.bodies); i++ {
		d := &e.bodies[i].drive
		before := d.motor + d.friction + d.stop
		speed := e.speedAfter(&d.row) - d.compliance*d.motor
		d.motor = clamp((d.demand-d.damping*speed)*d.implicitScale, d.maxImpulse)
		speed += d.compliance * (d.motor - d.friction)
		d.friction = clamp(-speed*d.inertia, d.maxFriction)
		speed += d.compliance * (d.friction - d.stop)
		switch {
		case speed < d.slowest:
			d.stop = (d.slowest - speed) * d.inertia
		case speed > d.fastest:
			d.stop = (d.fastest - speed) * d.inertia
		default:
			d.stop = 0
		}
		e.applyImpulse(&d.row, d.motor+d.friction+d.stop-before)
	}
}

// keepForces turns the step's impulses into forces.
func (e *Engine) keepForces(touching []*contact, dt float64) {
	s, rate := &e.state, 1/dt
	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		s.Torque[b.joint] = b.drive.motor * rate
		b.drive.friction *= rate
		b.drive.stop *= rate
	}
	s.FootForce, s.BaseTouches = [hal.MaxFeet]float64{}, false
	for _, c := range touching {
		*c.force = c.axes.Undo(c.impulse).Scale(rate)
		if c.body.foot >= 0 {
			s.FootForce[c.body.foot] += c.impulse.Z * rate
		}
		s.BaseTouches = s.BaseTouches || c.body.parent == nil && c.impulse.Z > 0
	}
}
