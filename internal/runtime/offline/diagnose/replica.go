package diagnose

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// replica works out the forces on a robot with given flaws that moved as an excerpt says.
// Most guesses differ from the last in one joint, so it redoes only what depends on the change.
// Its tables are by joint, limb or foot, and then by step.
type replica struct {
	*model
	excerpt          *excerpt
	steps            []step
	sensed           []*frame
	paths            [][]path // as logged
	latency          float64  // the host's usual delay, in s
	hasAccelerometer bool

	assumed  flaws
	commands [][]heldCommand
	trunk    []motion
	carried  []wrench     // what the base and the payload need
	limbNeed [][]wrench   // what each limb needs
	needed   [][]float64  // the torque that each joint would need with no floor
	given    [][]float64  // the torque that its motor gave, less friction
	levers   [][]geom.Vec // the force on its foot for each N·m between those two
	soles    [][]sole
	loads    [][]load

	totals []total // scratch for misfit
}

// load is what the floor did to a foot.
type load struct {
	force geom.Vec
	// unexplained is the sum of the squares of the joints' torques that only such a force would explain.
	unexplained float64
}

func table[T any](rows, columns int) [][]T {
	t := make([][]T, rows)
	for i := range t {
		t[i] = make([]T, columns)
	}
	return t
}

func newReplica(m *model, x *excerpt, steps []step, latency float64) *replica {
	joints, n := len(m.joints), len(steps)
	r := &replica{
		model: m, excerpt: x, steps: steps, latency: latency, hasAccelerometer: x.gives(hal.HasAcceleration),
		paths:    table[path](joints, n),
		commands: table[heldCommand](joints, n),
		trunk:    make([]motion, n),
		carried:  make([]wrench, n),
		limbNeed: table[wrench](len(m.limbs), n),
		needed:   table[float64](joints, n),
		given:    table[float64](joints, n),
		levers:   table[geom.Vec](joints, n),
		soles:    table[sole](len(m.feet), n),
		loads:    table[load](len(m.feet), n),
		totals:   make([]total, n),
	}
	for i := range x.frames {
		if x.frames[i].sensed {
			r.sensed = append(r.sensed, &x.frames[i])
		}
	}
	for j := range m.joints {
		for k := range steps {
			r.paths[j][k] = steps[k].path(j, &m.joints[j])
		}
	}
	// NaN differs from every guess, so the first one is worked out in full.
	r.assumed.delay, r.assumed.imu.delay = math.NaN(), math.NaN()
	return r
}

// assume brings the tables up to date.
func (r *replica) assume(guess *flaws) {
	was := &r.assumed
	newCommands, newTrunk := guess.delay != was.delay, guess.imu != was.imu
	newMotors := newCommands || guess.damping != was.damping || guess.armature != was.armature
	if newCommands {
		fillCommands(r.commands, r.excerpt, r.steps, guess.delay, r.latency)
	}
	if newTrunk {
		r.moveTrunk(&guess.imu)
	}
	if newTrunk || guess.payload != was.payload || guess.payloadAhead != was.payloadAhead {
		place := r.base.center.Add(geom.Vec{X: guess.payloadAhead})
		for k := range r.trunk {
			r.carried[k] = r.trunk[k].needs(&r.base).add(r.trunk[k].pointNeeds(guess.payload, place))
		}
	}
	for i, l := range r.limbs {
		moved, driven := newTrunk, false
		for k := range l.links {
			j := l.links[k].joint
			moved = moved || guess.joints[j].wiring != was.joints[j].wiring
			if newMotors || guess.joints[j] != was.joints[j] {
				r.drive(j, guess)
				driven = true
			}
		}
		if moved {
			r.moveLimb(i, guess)
		}
		if moved || driven {
			for _, f := range l.feet {
				r.findLoad(f)
			}
		}
	}
	r.assumed = *guess
}

// moveTrunk finds how the base moved, from the IMU.
func (r *replica) moveTrunk(imu *imuFlaws) {
	toBody := geom.RollPitchYaw(imu.mounting)
	for k := range r.steps {
		s, b := &r.steps[k], &r.trunk[k]
		from := imuAt(r.sensed, s.from.time+imu.delay)
		to := imuAt(r.sensed, s.to.time+imu.delay)
		toWorld := mixAttitudes(from.attitude, to.attitude, 0.5).Mat()
		b.rotation = geom.Mat{X: toBody.Apply(toWorld.X), Y: toBody.Apply(toWorld.Y), Z: toBody.Apply(toWorld.Z)}
		b.omega = toWorld.Apply(mix(from.gyro, to.gyro, 0.5)).Scale(1 / imu.gyroScale)
		b.alpha = toWorld.Apply(to.gyro.Sub(from.gyro)).Scale(1 / (imu.gyroScale * s.dt))
		b.acceleration = geom.Vec{Z: gravity}
		if r.hasAccelerometer {
			b.acceleration = toWorld.Apply(mix(from.acceleration, to.acceleration, 0.5))
		}
	}
}

// moveLimb is inverse dynamics, by the recursive Newton-Euler algorithm.
func (r *replica) moveLimb(index int, guess *flaws) {
	l := &r.limbs[index]
	var (
		motions      [hal.MaxJoints]motion
		needs        [hal.MaxJoints]wrench
		axes, levers [hal.MaxJoints]geom.Vec
	)
	for k := range r.steps {
		for i := range l.links {
			link, parent := &l.links[i], &r.trunk[k]
			if link.parent >= 0 {
				parent = &motions[link.parent]
			}
			w := &guess.joints[link.joint].wiring
			p := &r.paths[w.source][k]
			angle := w.sign*p.meanAngle + w.shift
			axes[i] = motions[i].follow(parent, link, angle, w.sign*p.meanSpeed, w.sign*p.acceleration)
			needs[i] = motions[i].needs(link)
		}
		for i := len(l.links) - 1; i >= 0; i-- {
			link := &l.links[i]
			r.needed[link.joint][k] = axes[i].Dot(needs[i].moment.Sub(motions[i].position.Cross(needs[i].force)))
			if link.parent >= 0 {
				needs[link.parent] = needs[link.parent].add(needs[i])
			}
		}
		r.limbNeed[index][k] = needs[0]
		for _, n := range l.feet {
			f := &r.feet[n]
			last := f.links[len(f.links)-1]
			s := f.sole(&motions[last], axes[last])
			r.soles[n][k] = s
			for i, link := range f.links {
				levers[i] = axes[link].Cross(s.position.Sub(motions[link].position))
			}
			invertLevers(levers[:len(f.links)], 0.01*r.leg)
			for i, j := range f.joints {
				r.levers[j][k] = levers[i]
			}
		}
	}
}

// slidingSpeed, in rad/s, is that from which dry friction counts in full. It is a few times a joint speed's noise.
const slidingSpeed = 0.2

// drive averages a motor's law over each step.
func (r *replica) drive(joint int, guess *flaws) {
	f, described := &guess.joints[joint], &r.joints[joint]
	friction := float64(described.Friction) + f.friction
	armature := float64(described.Armature) + guess.armature
	for k := range r.steps {
		p, o := &r.paths[f.source][k], &r.commands[f.source][k]
		sum := 0.0
		for i := range instants {
			sum += f.torque(o[i].drive, o[i].kp, o[i].kd, p.angle[i], p.speed[i])
			sum -= friction * clamp(p.speed[i]*(1/slidingSpeed), 1)
		}
		r.given[joint][k] = f.sign * (sum/instants - guess.damping*p.meanSpeed - armature*p.acceleration)
	}
}

// torque is what the flawed motor gives for a command.
func (f *jointFlaws) torque(drive, kp, kd, angle, speed float64) float64 {
	return clamp(f.kp*(drive-kp*angle)-f.kd*kd*speed, f.limit)
}

// findLoad takes the floor to have given whatever torque a leg needed and its motors did not give.
func (r *replica) findLoad(foot int) {
	loads := r.loads[foot]
	clear(loads)
	for _, j := range r.feet[foot].joints {
		for k := range loads {
			rest := r.needed[j][k] - r.given[j][k]
			loads[k].force = loads[k].force.Add(r.levers[j][k].Scale(rest))
			loads[k].unexplained += rest * rest
		}
	}
}
