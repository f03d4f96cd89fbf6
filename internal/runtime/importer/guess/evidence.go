package guess

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

// evidence prices a layout and a joint order by the network's response. Each sign that it looks for is a tendency of
// trained policies, which some policy lacks. So each has a bounded cost, and only decides what is walked first.
// A larger weight finds a typical policy sooner, and an untypical one later.
type evidence struct {
	*response
	body   *body
	places map[span]*place
	// upright is the inputs whose mean in training was near -1, as gravity's z is.
	upright []int
}

// contradiction is the cost of a choice that the model's normaliser speaks against: a chance of about 1 in 3,000.
const contradiction = 8

func newEvidence(b *body, r *response) *evidence {
	// A robot that walks stays nearly level, so gravity's z keeps close to -1 and varies little.
	const meanSlack, mostDeviation = 0.15, 0.3
	e := &evidence{response: r, body: b, places: map[span]*place{}}
	for i, mean := range e.mean {
		if math.Abs(float64(mean)+1) < meanSlack && e.std[i] < mostDeviation {
			e.upright = append(e.upright, i)
		}
	}
	return e
}

// span is where a term lies in the input: its newest frame, and the step from each frame to the one before.
type span struct{ start, width, frames, step int }

// place is what the response shows at a span.
type place struct {
	span
	// strength is the logarithm of the inputs' median strength; planar and vertical are those of x and y, and of z.
	strength, planar, vertical float64
	// diagonal is how much more each input moves the output of its own number than the others, in standard errors.
	diagonal float64
	// repeats is how alike the slopes of one frame and the next are, from 0 to 1.
	repeats float64
	// recency is the logarithm of how much stronger the newest frame is than the oldest.
	recency float64
	// spread is the logarithm of the normaliser's median standard deviation, and offset the size of its means.
	spread, offset float64
}

// locate fills in a layout's places.
func (e *evidence) locate(l *layout) {
	at := 0
	for _, t := range l.terms {
		width := e.body.width(t, &l.shape)
		s := span{start: at, width: width, frames: l.frames, step: len(e.strength) / l.frames}
		if l.byTerm {
			s.start, s.step = at*l.frames, width
		}
		if !l.newestFirst {
			s.start += (l.frames - 1) * s.step
			s.step = -s.step
		}
		if e.places[s] == nil {
			e.places[s] = e.measure(s)
		}
		l.places[t] = e.places[s]
		at += width
	}
}

func (e *evidence) measure(s span) *place {
	p := &place{span: s}
	strengths := make([]float64, s.width)
	for age := range s.frames {
		for i := range strengths {
			strengths[i] = math.Hypot(strengths[i], e.strength[s.start+age*s.step+i])
		}
	}
	p.strength = math.Log(median(strengths))
	p.planar = math.Log(rms(strengths[:min(2, s.width)]))
	p.vertical = math.Log(strengths[s.width-1])
	p.diagonal = diagonal(e.slope[s.start:][:s.width])
	frame := func(age int) []float64 { return slices.Concat(e.slope[s.start+age*s.step:][:s.width]...) }
	for age := 1; age < s.frames; age++ {
		p.repeats += math.Abs(cosine(frame(age-1), frame(age))) / float64(s.frames-1)
	}
	newest := e.strength[s.start:][:s.width]
	oldest := e.strength[s.start+(s.frames-1)*s.step:][:s.width]
	p.recency = math.Log(rms(newest) / rms(oldest))
	if e.mean != nil {
		p.spread = math.Log(median(widen(e.std[s.start:][:s.width])) + tiny)
		p.offset = rms(widen(e.mean[s.start:][:s.width]))
	}
	return p
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func diagonal(slopes [][]float64) (sum float64) {
	count := min(len(slopes), len(slopes[0]))
	column := make([]float64, len(slopes))
	for k := range count {
		for i := range slopes {
			column[i] = slopes[i][k]
		}
		sum += slopes[k][k] / (rms(column) + tiny)
	}
	return sum / math.Sqrt(float64(count))
}

// usual is a quantity whose logarithm is about normal.
type usual struct{ middle, spread float64 }

// cost grows slowly in the tails, where a policy of another kind may lie.
func (u usual) cost(logarithm float64) float64 {
	z := (logarithm - math.Log(u.middle)) / u.spread
	return 2 * math.Log1p(z*z/4)
}

// How strongly an unscaled reading moves the action, as a multiple of a joint angle's strength.
var (
	linearStrength   = usual{0.5, 0.8}
	gyroStrength     = usual{0.23, 0.5}
	tiltStrength     = usual{1.6, 0.6}
	commandStrength  = usual{0.57, 0.5}
	yawRateStrength  = usual{0.45, 0.8}
	speedStrength    = usual{0.04, 0.6}
	actionStrength   = usual{0.17, 0.7}
	usualDeviationOf = map[term]usual{ // in training, as a normaliser records it
		linear: {0.5, 0.6}, gyro: {0.9, 0.6}, gravity: {0.08, 0.8}, command: {0.5, 0.6},
		angles: {0.17, 0.6}, legAngles: {0.17, 0.6}, speeds: {2.5, 0.6}, action: {0.9, 0.8}, phase: {0.7, 0.15},
	}
)

func (l *layout) angles() *place {
	if l.has(angles) {
		return l.places[angles]
	}
	return l.places[legAngles]
}

// scaleCost is that of a term being scaled by planar, but for its last value by vertical.
func (e *evidence) scaleCost(l *layout, t term, planar, vertical float64) (cost float64) {
	p, unit := l.places[t], l.angles().strength
	planar, vertical = math.Log(planar), math.Log(vertical)
	switch t {
	case linear:
		cost = linearStrength.cost(p.planar + planar - unit)
	case gyro:
		cost = gyroStrength.cost(p.planar+planar-unit) + gyroStrength.cost(p.vertical+vertical-unit)
	case gravity, euler, rollPitch:
		cost = tiltStrength.cost(p.planar - unit)
	case command:
		cost = commandStrength.cost(p.planar+planar-unit) + yawRateStrength.cost(p.vertical+vertical-unit)
	case speeds:
		cost = speedStrength.cost(p.strength + planar - unit)
	case action:
		cost = actionStrength.cost(p.strength - unit)
	}
	if u, known := usualDeviationOf[t]; known && e.mean != nil {
		cost += u.cost(p.spread - planar)
	}
	return cost
}

// layoutCost takes each term at the scale that suits it best.
func (e *evidence) layoutCost(l *layout) (cost float64) {
	for _, t := range l.terms {
		cheapest := e.scaleCost(l, t, 1, 1)
		if scales := usualScales[t]; scales != nil {
			cheapest = math.Inf(1)
			for _, o := range scales {
				cheapest = min(cheapest, o.cost+e.scaleCost(l, t, o.value, o.last()))
			}
		}
		cost += cheapest
	}
	return cost + e.jointsCost(l) + e.pairsCost(l) + e.uprightCost(l)
}

// jointsCost is lower where the terms of the joints look like it. A penalty on the action's rate makes each action
// follow its own last value; a joint's angle and speed move its own action too, with either sign.
func (e *evidence) jointsCost(l *layout) (cost float64) {
	const (
		// telling caps a diagonal, in standard errors: past it, chance is ruled out already.
		telling = 4
		// eitherSign discounts a diagonal whose sign says nothing.
		eitherSign = 0.6
		// chanceRepeats is about how alike the slopes of frames that are not a history come out.
		chanceRepeats = 0.15
		// A true history has frames with like slopes, of which the newest tends to be the strongest.
		perRepeat, perRecency = 10, 2
	)
	var repeats, recency, count float64
	for _, t := range []term{angles, legAngles, speeds, action} {
		p := l.places[t]
		if p == nil {
			continue
		}
		if t == action {
			cost -= min(max(p.diagonal, -telling/2), telling)
		} else {
			cost -= eitherSign * min(math.Abs(p.diagonal), telling)
		}
		repeats += p.repeats
		recency += p.recency
		count++
	}
	if l.frames > 1 {
		cost -= perRepeat*(repeats/count-chanceRepeats) + perRecency*min(max(recency/count, -1), 1)
	}
	return cost
}

// pairs are inputs that a controller treats alike (1) or as opposites (-1): a tilt and its rate, as in a PD law,
// and a velocity and its command.
var pairs = []struct {
	a, b   term
	i, j   int
	cosine float64
}{
	{gyro, gravity, 0, 1, -1}, {gyro, gravity, 1, 0, 1},
	{gyro, euler, 0, 0, 1}, {gyro, euler, 1, 1, 1}, {gyro, rollPitch, 0, 0, 1}, {gyro, rollPitch, 1, 1, 1},
	{gyro, command, 2, 2, -1}, {linear, command, 0, 0, -1}, {linear, command, 1, 1, -1},
}

func (e *evidence) pairsCost(l *layout) (cost float64) {
	const perPair = 2
	for _, pair := range pairs {
		if a, b := l.places[pair.a], l.places[pair.b]; a != nil && b != nil {
			cost -= perPair * pair.cosine * cosine(e.slope[a.start+pair.i], e.slope[b.start+pair.j])
		}
	}
	return cost
}

// uprightCost is high where the normaliser shows gravity's z, and the layout has something else there.
func (e *evidence) uprightCost(l *layout) float64 {
	if e.upright == nil || l.has(gravity) && slices.Contains(e.upright, l.places[gravity].start+2) {
		return 0
	}
	return contradiction
}

// orderCost is lower where the policy is symmetric in this order, and its legs push the right way.
func (e *evidence) orderCost(l *layout, joints []int) float64 {
	const perSymmetry, perReflex = 8, 1.5 // symmetry is one mean of at most 1, and the reflexes a sum of up to six
	return -perSymmetry*e.symmetry(l, joints) - perReflex*e.reflexes(l, joints)
}

// symmetry is how alike the left legs' slopes are to the right legs', from -1 to 1.
func (e *evidence) symmetry(l *layout, joints []int) float64 {
	others, signs := make([]int, len(joints)), make([]float64, len(joints))
	for k, joint := range joints {
		other, sign := e.body.mirror(joint)
		others[k] = slices.Index(joints, other)
		signs[k] = sign
	}
	var sum, count float64
	for _, t := range []term{angles, speeds, action} {
		if !l.has(t) {
			continue
		}
		slopes := e.slope[l.places[t].start:]
		var alike, all float64
		for i := range joints {
			for k := range joints {
				if i != k { // the diagonal looks symmetric in any order
					alike += slopes[i][k] * slopes[others[i]][others[k]] * signs[i] * signs[k]
					all += slopes[i][k] * slopes[i][k]
				}
			}
		}
		sum += alike / (all + tiny)
		count++
	}
	return sum / max(count, 1)
}

// reflexes are the turns of the base that an input stands for. The feet push the same way, to resist them.
var reflexes = []struct {
	term  term
	i     int
	twist geom.Vec
}{
	{term: gyro, i: 0, twist: geom.Vec{X: 1}}, {term: gravity, i: 1, twist: geom.Vec{X: -1}},
	{term: gyro, i: 1, twist: geom.Vec{Y: 1}}, {term: gravity, i: 0, twist: geom.Vec{Y: 1}},
	{term: gyro, i: 2, twist: geom.Vec{Z: 1}}, {term: command, i: 2, twist: geom.Vec{Z: -1}},
}

func (e *evidence) reflexes(l *layout, joints []int) (sum float64) {
	push := make([]float64, len(joints))
	for _, r := range reflexes {
		if !l.has(r.term) {
			continue
		}
		for k, joint := range joints {
			p := &e.body.parts[joint]
			push[k] = p.sweep.Dot(r.twist.Cross(p.foot))
		}
		sum += cosine(push, e.slope[l.places[r.term].start+r.i])
	}
	return sum
}
