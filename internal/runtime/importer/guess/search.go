package guess

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/trotrt/trot/internal/spawn"
)

// round draws candidates, and improves the few that walked best. A higher temperature draws dearer ones.
type round struct {
	draws       int
	temperature float64
	improved    int
}

// Each round takes about twice the walks of the one before, so that an easy policy ends early.
var rounds = []round{
	{draws: 120, temperature: 0.8, improved: 2},
	{draws: 300, temperature: 1.1, improved: 3},
	{draws: 700, temperature: 1.5, improved: 4},
	{draws: 1500, temperature: 2, improved: 5},
}

// restartRound draws the other settings afresh, for one layout and joint order.
var restartRound = round{draws: 200, temperature: 1.3}

const (
	// These are values of outcome.following on the long course, where standing still earns 0.2.
	walksAtAll   = 0.55 // less is no result
	walksWell    = 0.8  // the exploration ends
	leavesLittle = 0.9  // a restart has too little to gain

	// perCost is the score that a choice must gain for each unit of its cost. Without it, the search would
	// trade training's values for odd ones that happen to suit this simulator.
	perCost = 0.012
	// promising is the score on the short course from which a candidate is worth the long one.
	promising = 0.3
	// slack is how much worse than the best so far a candidate may do on the short course, and still be walked
	// on the long one.
	slack = 0.12
	// mostSweeps bounds the walks that one start can take.
	mostSweeps = 3
)

// search is the state of one search. Only walkBatch uses other goroutines.
type search struct {
	*space
	ctx      context.Context
	nets     []network // one for each core
	progress func(Progress)
	random   *rand.Rand
	walked   [courseCount]map[candidate]outcome
	// priced remembers costs, by layout and setting.
	priced  map[[2]int][]float64
	drawn   []candidate
	started []candidate // those that were improved
	// finalists are those that walked the long course, in the order in which they did.
	finalists []candidate
	timedOut  bool
	err       error
}

func newSearch(ctx context.Context, sp *space, open func() network, progress func(Progress)) *search {
	s := &search{
		space: sp, ctx: ctx, progress: progress, random: rand.New(rand.NewPCG(2, 2)),
		walked: [courseCount]map[candidate]outcome{{}, {}}, priced: map[[2]int][]float64{},
	}
	for range runtime.GOMAXPROCS(0) {
		s.nets = append(s.nets, open())
	}
	return s
}

func (s *search) run() (best candidate, found bool) {
	s.explore()
	best, found = s.best()
	if !found {
		return best, false
	}
	// One change at a time can get stuck with values that make up for each other, or for a wrong term.
	// So the usual term in a rare one's place gets values of its own, and so does a best candidate that walks so-so.
	for i, l := range s.layouts[:best[layoutSetting]] {
		if s.layout(best).rare && !l.rare && l.differences(s.layout(best)) == 1 {
			s.restart(s.with(best, layoutSetting, i))
		}
	}
	best, _ = s.best()
	if s.following() < leavesLittle {
		s.restart(best)
	}
	return s.best()
}

// restart keeps a candidate's layout and joint order, and draws all else afresh.
func (s *search) restart(like candidate) {
	if fresh := s.draw(restartRound, &like); fresh != nil {
		s.improve(s.ranked(fresh, short)[0])
	}
}

func (s *search) explore() {
	for i, r := range rounds {
		s.drawn = s.ranked(append(s.drawn, s.draw(r, nil)...), short)
		for range r.improved {
			s.improve(s.nextStart())
			if s.following() >= walksWell || s.stopped() {
				return
			}
		}
		// A policy may be poor by itself, so after the first round any walk will do.
		if _, found := s.best(); found && i > 0 {
			return
		}
	}
}

func (s *search) stopped() bool { return s.timedOut || s.err != nil }

func (s *search) walks() int { return len(s.walked[short]) + len(s.walked[long]) }

// best is the finalist of the highest merit.
func (s *search) best() (c candidate, walks bool) {
	if s.finalists == nil {
		return c, false
	}
	c = slices.MaxFunc(s.finalists, func(a, b candidate) int { return cmp.Compare(s.merit(a, long), s.merit(b, long)) })
	return c, s.walked[long][c].following >= walksAtAll
}

func (s *search) following() float64 {
	c, _ := s.best()
	return max(0, s.walked[long][c].following)
}

// price is space.costs, remembered.
func (s *search) price(c candidate, of setting) []float64 {
	key := [2]int{int(c[layoutSetting]), int(of)}
	if of == layoutSetting {
		key[0] = 0
	}
	if s.priced[key] == nil {
		s.priced[key] = s.costs(c, of)
	}
	return s.priced[key]
}

// merit is a walk's score, less what its choices cost.
func (s *search) merit(c candidate, over course) float64 {
	o, walked := s.walked[over][c]
	if !walked {
		return math.Inf(-1)
	}
	// A policy that hardly heeds a term walks with anything in its place, so a rare term must do clearly better.
	if s.layout(c).rare {
		o.score -= clearlyWorse
	}
	for of := range settingCount {
		if !s.open(c, of) {
			continue
		}
		const dearest = 6 // past this, the evidence is more likely wrong than the walk
		o.score -= perCost * min(s.price(c, of)[c[of]], dearest)
		if s.overrules(c, of) {
			o.score -= clearlyWorse
		}
	}
	return o.score
}

// draw walks new candidates on the short course. They have the layout and the joint order of like, if that is set.
func (s *search) draw(r round, like *candidate) (batch []candidate) {
	const triesPerDraw = 20 // ends the drawing where few new candidates are left
	for tries := 0; len(batch) < r.draws && tries < triesPerDraw*r.draws; tries++ {
		var c candidate
		for of := range settingCount {
			switch {
			case !s.open(c, of) || rows[of].fine:
			case of != layoutSetting && of != orderSetting && like == nil:
				// A policy forgives a wrong gain, but not a wrong layout, so the variety goes to those.
				c[of] = s.pick(s.price(c, of), min(0.75*r.temperature, 1))
			case of != layoutSetting && of != orderSetting:
				c[of] = s.pick(s.price(c, of), r.temperature)
			case like == nil:
				c[of] = s.pick(s.price(c, of), 1.5*r.temperature)
			default:
				c[of] = like[of]
			}
		}
		if _, walked := s.walked[short][c]; !walked && !slices.Contains(batch, c) {
			batch = append(batch, c)
		}
	}
	s.walkAll(batch, short)
	return batch
}

// ranked sorts candidates by their merit on a course.
func (s *search) ranked(candidates []candidate, over course) []candidate {
	merits := map[candidate]float64{}
	for _, c := range candidates {
		merits[c] = s.merit(c, over)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(merits[b], merits[a]) })
	return candidates
}

// pick draws an option, each with a chance in proportion to exp(-cost / temperature).
func (s *search) pick(costs []float64, temperature float64) (picked int16) {
	total := 0.0
	for i, cost := range costs {
		weight := math.Exp(-cost / temperature)
		total += weight
		if s.random.Float64()*total < weight {
			picked = int16(i)
		}
	}
	return picked
}

// nextStart is the best of the drawn candidates that is unlike each earlier start.
func (s *search) nextStart() candidate {
	for _, c := range s.drawn {
		alike := func(other candidate) bool {
			return c[layoutSetting] == other[layoutSetting] && c[orderSetting] == other[orderSetting] &&
				s.walked[short][c].score <= s.walked[short][other].score
		}
		if !slices.ContainsFunc(s.started, alike) {
			s.started = append(s.started, c)
			return c
		}
	}
	return s.drawn[0]
}

// improve changes one setting at a time: on the short course until the candidate shows promise, then on the long.
func (s *search) improve(c candidate) {
	for sweeps := 0; s.walked[short][c].score < 2*promising && sweeps < mostSweeps; sweeps++ {
		before := s.merit(c, short)
		c = s.sweep(c, short)
		if s.merit(c, short) < before+slack {
			break
		}
	}
	if s.walked[short][c].score < promising {
		return
	}
	s.walkAll([]candidate{c}, long)
	for range mostSweeps {
		before := c
		c = s.sweep(c, long)
		if c == before {
			break
		}
	}
}

func (s *search) sweep(c candidate, over course) candidate {
	for of := range settingCount {
		if !s.open(c, of) || s.stopped() || over == short && rows[of].fine {
			continue
		}
		var others []candidate
		if over == long {
			others = s.rivals(c, of)
		} else {
			others = s.neighbours(c, of)
			s.walkAll(others, short)
		}
		for _, other := range others {
			if s.merit(other, over) > s.merit(c, over) {
				c = other
			}
		}
	}
	return c
}

// rivals walks a candidate's neighbours on the long course, and gives them, unless the short one rules them out.
func (s *search) rivals(c candidate, of setting) []candidate {
	others := s.neighbours(c, of)
	s.walkAll(others, short)
	least := min(s.walked[short][c].score-slack, s.walked[long][c].score)
	others = slices.DeleteFunc(others, func(o candidate) bool { return s.walked[short][o].score < least })
	s.walkAll(others, long)
	return others
}

// walkAll walks those that have not been, on all cores. Past the time limit it leaves them out.
func (s *search) walkAll(candidates []candidate, over course) {
	// Progress is reported between batches. Each has several walks for every core, so that few stand idle at its end.
	const batchSize, perCore = 64, 8
	fresh := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		_, walked := s.walked[over][c]
		return walked
	})
	for batch := range slices.Chunk(fresh, max(batchSize, perCore*len(s.nets))) {
		s.walkBatch(batch, over)
		if s.progress != nil {
			s.progress(Progress{s.walks(), s.following()})
		}
	}
}

func (s *search) walkBatch(batch []candidate, over course) {
	outcomes, errs := make([]*outcome, len(batch)), make([]error, len(batch))
	var taken atomic.Int64
	// A worker's panic is passed to this goroutine, where the command reports it without a stack trace.
	panics := spawn.Watch()
	defer panics.Stop()
	var workers []<-chan struct{}
	for _, net := range s.nets[:min(len(s.nets), len(batch))] {
		workers = append(workers, spawn.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(batch) && s.ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				o, err := s.walk(net, batch[i], over)
				outcomes[i], errs[i] = &o, err
			}
		}))
	}
	for _, done := range workers {
		<-done
	}
	panics.Rethrow()

	for i, c := range batch {
		s.err = cmp.Or(s.err, errs[i])
		if outcomes[i] == nil {
			s.timedOut = true
			continue
		}
		s.walked[over][c] = *outcomes[i]
		if over == long {
			s.finalists = append(s.finalists, c)
		}
	}
}
