package rehearse

import "time"

const (
	// A trial takes turns, tick by tick, so that a change in the machine's load meets both sides.
	trialTicks = 2 * windowSize
	// A verdict holds this many ticks, and twice as long each time that it is confirmed. In the end the ticks
	// that a trial leaves cold are too few to show in the 99th percentile.
	shortestHold, longestHold = 256, 8192
	// A gain under a tenth, or under this, is noise, and not worth the processor's time.
	leastGain = 5 * time.Microsecond
	// An overrun is held against the rehearsal for this many ticks.
	overrunMemory = 32
	// Other programs take the core from an ordinary thread that keeps it busy. That costs far more than warm
	// caches gain, and no median shows it, so one overrun more than this switches the rehearsal off.
	ordinaryOverruns = 2
	// No program takes it from a real-time thread. There overruns come from stalls of the whole machine, which
	// come in bursts and would have delayed a sleeping thread as much.
	realTimeOverruns = 8
)

// trial decides whether rehearsing pays. It counts only ticks that ran the policy.
type trial struct {
	pays           bool
	hold, holdLeft int
	tried          int // ticks of the trial under way
	with, without  side
	mostOverruns   int
	blame          int // overrunMemory for each overrun, less one for each tick since
}

// side is how the ticks of one kind went.
type side struct {
	wait     window // from when the tick was due to the state's arrival
	response window // from then to the command's departure
}

// newTrial begins with plain ticks, from which the times of a step and of a wait are learnt.
func newTrial() trial { return trial{holdLeft: windowSize, mostOverruns: ordinaryOverruns} }

// on reports whether to rehearse the next tick.
func (t *trial) on() bool {
	if t.holdLeft > 0 {
		return t.pays
	}
	return t.tried%2 == 1
}

// resting reports that neither of the next two ticks is rehearsed.
func (t *trial) resting() bool { return t.holdLeft > 0 && !t.pays }

func (t *trial) overran() { t.blame += overrunMemory }

func (t *trial) add(wait, response time.Duration) {
	if t.blame > t.mostOverruns*overrunMemory {
		t.conclude(false)
		return
	}
	t.blame = max(t.blame-1, 0)

	s := &t.without
	if t.on() {
		s = &t.with
	}
	s.wait.add(wait)
	s.response.add(response)
	if t.holdLeft > 0 {
		t.holdLeft--
		return
	}
	t.tried++
	if t.tried == trialTicks {
		t.conclude(t.gains())
	}
}

func (t *trial) gains() bool {
	cold := t.without.response.median()
	gain := cold - t.with.response.median()
	// A rehearsal can hold the state up, by taking the core from whatever delivers it.
	// Waits vary by more than the gain, so this counts only what three in four of them show.
	loss := max(t.with.wait.low()-t.without.wait.median(), 0)
	return gain-loss >= max(cold/10, leastGain)
}

func (t *trial) conclude(pays bool) {
	if pays != t.pays {
		t.hold = 0
	}
	t.hold = min(max(2*t.hold, shortestHold), longestHold)
	t.pays = pays
	t.holdLeft = t.hold
	t.tried, t.blame = 0, 0
}
