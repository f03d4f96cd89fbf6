package diagnose

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// ground is what is taken to carry the robot.
type ground int

const (
	levelFloor ground = iota
	anyGround         // a foot may bear weight at any height
	hanging           // something else holds the body, and the feet bear nothing
)

// law is something that holds for every sound robot.
type law int

const (
	forceLaw    law = iota // the feet's forces add up to the mass times its acceleration
	momentLaw              // and their moments balance
	swingLaw               // a foot in the air bears no force
	heightLaw              // a foot that bears weight is as low as the lowest
	slipLaw                // and keeps still
	velocityLaw            // the velocity by those feet changes as the accelerometer says
	laws
)

// tolerances are how far a sound robot strays from each law, through impacts, soft feet and noise.
// For a Go2 they are 8 N, 1.2 N·m, 0.5 N·m, 8 mm, 0.15 m/s and 0.06 m/s.
func (m *model) tolerances() [laws]float64 {
	return [laws]float64{
		forceLaw: 0.054 * m.weight, momentLaw: 0.019 * m.torque, swingLaw: swingTolerance * m.torque,
		heightLaw: 0.019 * m.leg, slipLaw: 0.073 * m.speed, velocityLaw: 0.03 * m.speed,
	}
}

const (
	// swingTolerance is the share of model.torque by which a torque is in doubt.
	swingTolerance = 0.008
	// pullTolerance is the share of the weight with which a foot may seem to pull on the floor.
	pullTolerance = 0.02
	// balanceSteps is how many steps the balance is averaged over. An accelerometer that is read once a tick
	// misses or magnifies each footfall. With none at all, the average must span a stride's bounce.
	balanceSteps                = 5
	balanceStepsNoAccelerometer = 15
)

// velocitySteps are the spans over which the legs and the accelerometer are compared.
var velocitySteps = [...]int{3, 8, 20}

// total is what misfit keeps of a step. All but velocity are running sums.
type total struct {
	imbalance wrench
	velocity  geom.Vec // the base's by the feet, less the accelerometer's integral
}

// residuals is how far a step is from each law, in that law's unit, and the share of the misfit that this makes.
type residuals struct {
	size, cost [laws]float64
	// free marks the feet that are in the air. Once decided, it holds for every later guess, so that they compare.
	free    [hal.MaxFeet]bool
	decided bool
}

// misfit is how badly a robot with these flaws would break the laws by moving as logged: the mean over the steps
// of the sum of log(1 + (error ÷ tolerance)²). The logarithm keeps impacts from dominating.
// detail, unless nil, gets an entry for each step.
func (r *replica) misfit(guess *flaws, on ground, detail []residuals) float64 {
	r.assume(guess)
	var per [laws]float64 // 1 ÷ tolerance²
	for l, tolerance := range r.tolerances() {
		per[l] = 1 / square(tolerance)
	}
	perPull := 1 / square(pullTolerance*r.weight)
	if on != levelFloor {
		per[heightLaw] = 0
	}
	window := balanceSteps
	if !r.hasAccelerometer {
		window = balanceStepsNoAccelerometer
	}

	var sum float64
	var imbalance wrench
	var gained geom.Vec // velocity, by the accelerometer
	for k := range r.steps {
		s, t := &r.steps[k], &r.totals[k]
		// One logarithm of a product is quicker than the sum of many.
		product := 1.0
		var d *residuals
		if detail != nil {
			d = &detail[k]
			d.size, d.cost = [laws]float64{}, [laws]float64{}
		}

		velocity, lowest := r.footing(k)
		for f := range r.feet {
			load, sole := &r.loads[f][k], &r.soles[f][k]
			slip := sole.velocity.Add(velocity)
			height, slipping := square(sole.position.Z-lowest), slip.Dot(slip)
			free := 1 + load.unexplained*per[swingLaw]
			pull := square(positive(-load.force.Z))
			planted := (1 + height*per[heightLaw]) * (1 + slipping*per[slipLaw]) * (1 + pull*perPull)
			if d.isFree(f, free < planted || on == hanging) {
				product *= free
				d.note(swingLaw, load.unexplained, per[swingLaw])
			} else {
				product *= planted
				d.note(heightLaw, height, per[heightLaw])
				d.note(slipLaw, slipping, per[slipLaw])
			}
		}
		if on == hanging {
			sum += math.Log(product)
			continue
		}

		imbalance = imbalance.add(r.imbalance(k))
		t.imbalance = imbalance
		if n := min(window, s.run); n > 0 {
			before := &r.totals[k-n].imbalance
			force := imbalance.force.Sub(before.force).Scale(1 / float64(n))
			moment := imbalance.moment.Sub(before.moment).Scale(1 / float64(n))
			product *= (1 + force.Dot(force)*per[forceLaw]) * (1 + moment.Dot(moment)*per[momentLaw])
			d.note(forceLaw, force.Dot(force), per[forceLaw])
			d.note(momentLaw, moment.Dot(moment), per[momentLaw])
		}

		half := r.trunk[k].acceleration.Sub(geom.Vec{Z: gravity}).Scale(s.dt / 2)
		t.velocity = velocity.Sub(gained.Add(half))
		gained = gained.Add(half.Scale(2))
		if r.hasAccelerometer {
			drift := 0.0
			for _, n := range velocitySteps {
				change := t.velocity.Sub(r.totals[k-min(n, s.run)].velocity)
				drift += change.Dot(change) / float64(len(velocitySteps))
			}
			product *= 1 + drift*per[velocityLaw]
			d.note(velocityLaw, drift, per[velocityLaw])
		}
		sum += math.Log(product)
	}
	return sum / float64(len(r.steps))
}

func (s *residuals) isFree(foot int, fitsBetter bool) bool {
	if s == nil {
		return fitsBetter
	}
	if !s.decided {
		s.free[foot] = fitsBetter
	}
	return s.free[foot]
}

// note adds the square of an error, if the detail is wanted. Of several feet, the size is the worst one's.
func (s *residuals) note(l law, squared, per float64) {
	if s != nil {
		s.add(l, squared, per)
	}
}

func (s *residuals) add(l law, squared, per float64) {
	s.size[l] = max(s.size[l], math.Sqrt(squared))
	s.cost[l] += math.Log1p(squared * per)
}

// footing gives the base's velocity if the loaded feet keep still, and the height of the lowest foot.
func (r *replica) footing(k int) (velocity geom.Vec, lowest float64) {
	lowest = math.Inf(1)
	sum := 0.0
	for f := range r.feet {
		sole := &r.soles[f][k]
		// In flight no foot is loaded, and all count alike.
		share := square(positive(r.loads[f][k].force.Z)/r.weight) + 1e-6
		velocity = velocity.Sub(sole.velocity.Scale(share))
		sum += share
		if sole.position.Z < lowest {
			lowest = sole.position.Z
		}
	}
	return velocity.Scale(1 / sum), lowest
}

// imbalance is what the robot's motion needs, less what the feet give. The moment is about the base's centre of mass,
// which is near enough to the robot's that the accelerometer's errors drop out.
func (r *replica) imbalance(k int) wrench {
	w := r.carried[k]
	for l := range r.limbs {
		w = w.add(r.limbNeed[l][k])
	}
	for f := range r.feet {
		force := r.loads[f][k].force
		w.force = w.force.Sub(force)
		w.moment = w.moment.Sub(r.soles[f][k].position.Cross(force))
	}
	w.moment = w.moment.Sub(r.trunk[k].rotation.Apply(r.base.center).Cross(w.force))
	return w
}

// lying reports whether the belly is about as low as the feet, so that it may bear weight too.
func (m *model) lying(f *frame) bool {
	trunk := motion{rotation: f.attitude.Mat()}
	belly, lowest := math.Inf(1), math.Inf(1)
	for _, s := range m.hull {
		belly = min(belly, trunk.rotation.Z.Dot(geom.V(s.Center))-s.Radius)
	}
	var motions [hal.MaxJoints]motion
	var axes [hal.MaxJoints]geom.Vec
	for _, l := range m.limbs {
		for i := range l.links {
			link, parent := &l.links[i], &trunk
			if link.parent >= 0 {
				parent = &motions[link.parent]
			}
			axes[i] = motions[i].follow(parent, link, float64(f.angle[link.joint]), 0, 0)
		}
		for _, n := range l.feet {
			last := m.feet[n].links[len(m.feet[n].links)-1]
			lowest = min(lowest, m.feet[n].sole(&motions[last], axes[last]).position.Z)
		}
	}
	return belly-lowest < m.tolerances()[heightLaw]
}
