package evaluate

import (
	"fmt"
	"slices"
	"sync"

	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/safetext"
)

// searchWalks is about how many walks a search takes. It only orders the jobs and weighs the progress.
const searchWalks = 12

// Sweep is what came of making a walk harder in one way.
type Sweep struct {
	Key string `json:"key"`
	// From is the robot as it is, and To the hardest level that a search goes to.
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// These are the first levels with any seed, as in a Report. StoppedBy and FallsBy say what happened there.
	CommandLost *float64 `json:"command_lost"`
	Stopped     *float64 `json:"stopped"`
	StoppedBy   string   `json:"stopped_by,omitempty"`
	Falls       *float64 `json:"falls"`
	FallsBy     string   `json:"falls_by,omitempty"`
	// FallsBySeed shows how much is left to chance.
	FallsBySeed []*float64 `json:"falls_by_seed"`
	// Speeds are the levels at which a walk was finished, each with the mean forward speed of such walks.
	Speeds [][2]float64 `json:"speeds"`

	axis *axis
}

// attempt is a level that has been tried.
type attempt struct {
	*outcome
	walks int
}

// search finds the margins along one axis with one seed.
type search struct {
	try    func(level int) (attempt, error)
	stride int
	tried  []*outcome // by level
	walks  int
}

// run climbs in strides to the first fall, and then halves the stride in which each grade first shows.
// Bisecting the whole range would not do: a robot that falls at one level can survive a far higher one.
func (k *search) run() error {
	last := len(k.tried) - 1
	for level := 0; k.first(fell) > last && k.tried[last] == nil; level += k.stride {
		if err := k.visit(min(level, last)); err != nil {
			return err
		}
	}
	for {
		level, ok := k.between()
		if !ok {
			return nil
		}
		if err := k.visit(level); err != nil {
			return err
		}
	}
}

// between is the middle of the untried levels just below the first of some grade, if there are any.
func (k *search) between() (level int, ok bool) {
	for _, g := range []grade{fell, stopped, missed} {
		bad := k.first(g)
		if bad == 0 || k.tried[bad-1] != nil || bad == len(k.tried) {
			continue
		}
		good := bad - 1
		for k.tried[good] == nil {
			good--
		}
		return (good + bad) / 2, true
	}
	return 0, false
}

func (k *search) visit(level int) error {
	a, err := k.try(level)
	k.tried[level] = a.outcome
	k.walks += a.walks
	return err
}

// first is the lowest level tried that ended so badly or worse, or one past the last.
func (k *search) first(g grade) int {
	for level, o := range k.tried {
		if o != nil && o.grade >= g {
			return level
		}
	}
	return len(k.tried)
}

// attempt walks, and if a safety rule ends that walk, walks again to see whether the robot would have fallen.
func (t trial) attempt() (attempt, error) {
	guarded, err := t.walk()
	if err != nil || guarded.grade != stopped {
		return attempt{guarded, 1}, err
	}
	t.robot.Limits = lenient(t.robot.Limits)
	free, err := t.walk()
	if err != nil || free.finished() {
		return attempt{guarded, 2}, err
	}
	guarded.grade, guarded.fall = fell, free.fall
	if free.grade == stopped {
		guarded.fall = free.rule + ", with the rules at their loosest"
	}
	return attempt{guarded, 2}, nil
}

func (s *subject) marginJobs() (jobs []job) {
	s.searches = make([][]*search, len(s.axes))
	for seed := range s.Seeds {
		onFlat := func() trial {
			t := s.trial(seed)
			t.world.Terrain = terrain.Spec{}
			return t
		}
		plain := sync.OnceValues(onFlat().attempt) // every axis starts with it
		for i, a := range s.axes {
			k := &search{stride: a.stride, tried: make([]*outcome, len(a.levels))}
			k.try = func(level int) (attempt, error) {
				if level == 0 {
					shared, err := plain()
					if i > 0 {
						shared.walks = 0
					}
					return shared, err
				}
				t := onFlat()
				a.apply(&t, a.levels[level])
				result, err := t.attempt()
				if err != nil {
					err = fmt.Errorf("policy %s, with %s %g: %w", safetext.Line(s.Path), a.key, a.levels[level], err)
				}
				return result, err
			}
			s.searches[i] = append(s.searches[i], k)
			jobs = append(jobs, job{searchWalks, k.run})
		}
	}
	return jobs
}

// summarise takes the worst of the seeds.
func summarise(a *axis, seeds []*search) *Sweep {
	w := &Sweep{Key: a.key, From: a.levels[0], To: a.levels[len(a.levels)-1], Speeds: [][2]float64{}, axis: a}
	margin := func(g grade, among ...*search) (*float64, *outcome) {
		worst := slices.MinFunc(among, func(x, y *search) int { return x.first(g) - y.first(g) })
		if level := worst.first(g); level < len(a.levels) {
			return &a.levels[level], worst.tried[level]
		}
		return nil, new(outcome)
	}
	var atStop, atFall *outcome
	w.CommandLost, _ = margin(missed, seeds...)
	w.Stopped, atStop = margin(stopped, seeds...)
	w.Falls, atFall = margin(fell, seeds...)
	w.StoppedBy, w.FallsBy = atStop.rule, atFall.fall
	for _, k := range seeds {
		level, _ := margin(fell, k)
		w.FallsBySeed = append(w.FallsBySeed, level)
	}
	for i, level := range a.levels {
		var speeds []float64
		for _, k := range seeds {
			if o := k.tried[i]; o != nil && o.finished() {
				speeds = append(speeds, o.velocity[0])
			}
		}
		if speeds != nil {
			w.Speeds = append(w.Speeds, [2]float64{level, round(mean(speeds))})
		}
	}
	return w
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
