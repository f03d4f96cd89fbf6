package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// A sound link, and a host with real-time priority, lose far fewer ticks than this.
	usualLoss = 0.01
	// A sound policy meets the torque limit only as it lands or stumbles.
	usualTorqueClamps = 0.05
	// Sound policies aim past a joint's range on up to four ticks in five, so this is only worth a note.
	usualRangeClamps = 0.5
	// The least sturdy of the published policies fall with 18 ms of delay.
	usualDelay = 15 * time.Millisecond
	// A velocity that misses by this many times its leeway has little to do with the command.
	grossMiss = 2
)

// tile is a figure at the top of the page. Level is "" for one that is as it should be.
type tile struct{ Label, Value, Detail, Level string }

// checks are the tiles, and the findings that their figures give rise to.
type checks struct {
	*run
	tiles    []tile
	findings []finding
}

func (r *run) check() ([]tile, []finding) {
	c := &checks{run: r}
	length := clock(r.timeOf(r.slot + 1 - r.overview.first))
	ticks := fmt.Sprintf("%s at %.4g Hz", counted(r.stats.Ticks, "tick"), 1/r.log.Period.Seconds())
	c.add(tile{"Length", length, ticks, ""})
	c.checkVelocity()
	c.checkActions()
	c.checkClamps()
	c.checkLink()
	c.checkTiming()
	return c.tiles, c.findings
}

func (c *checks) add(t tile) { c.tiles = append(c.tiles, t) }

// flag colours the last tile, and says why.
func (c *checks) flag(level, text string, at *jump) {
	c.tiles[len(c.tiles)-1].Level = level
	c.findings = append(c.findings, finding{level, text, at})
}

var axisWords = [3]struct{ label, unit, way string }{
	{"Forward", "m/s", "forward"}, {"Leftward", "m/s", "leftward"}, {"Turning", "rad/s", "of turning"},
}

func (c *checks) checkVelocity() {
	axes, sources := c.velocities()
	worst := -1
	for i := range axes {
		if axes[i].lost() && (worst < 0 || axes[i].excess > axes[worst].excess) {
			worst = i
		}
	}
	for i, a := range axes {
		words := axisWords[i]
		if a.ticks == 0 {
			c.add(tile{words.label, "–", c.whyNoVelocity(), ""})
			continue
		}
		commanded, made := a.values()
		t := tile{words.label + ", " + sources[i], fixed(made) + " " + words.unit, "commanded " + fixed(commanded), ""}
		if a.lost() {
			t.Level = warningLevel
			if a.excess >= grossMiss {
				t.Level = badLevel
			}
		}
		c.add(t)
		if i != worst {
			continue
		}

		commanded, made = a.worst.values()
		text := "The robot did not follow the command"
		if a.missed < a.judged {
			text += " for " + clock(a.missed) + " of its walk"
		}
		text += fmt.Sprintf(": at worst it made %s %s %s (%s) when asked for %s",
			fixed(made), words.unit, words.way, sources[i], fixed(commanded))
		c.flag(t.Level, text, &jump{a.worstAt, velocitySignals})
	}
}

func (c *checks) whyNoVelocity() string {
	if c.tracker.axes[2].ticks > 0 {
		return "no estimate for this robot"
	}
	return "no walk of over 2 s"
}

// velocities also says how each axis is known. An older log has the truth only as a mean, in its summary.
func (r *run) velocities() (axes [3]axis, sources [3]string) {
	axes, source := r.tracker.axes, r.sampler.source
	if r.log.HasTruth {
		return axes, [3]string{"true", "true", "true"}
	}
	sim := r.summary().Sim
	if sim == nil || sim.MeanVelocity == nil || axes[2].ticks == 0 {
		return axes, [3]string{source, source, "measured"}
	}
	// Judge the whole as one window.
	whole := tracker{period: r.log.Period}
	whole.window.length = r.timeOf(axes[2].ticks)
	whole.window.start = r.timeOf(r.walk.first)
	for i, v := range sim.MeanVelocity {
		if n := axes[i].ticks; n > 0 {
			whole.window.means[i] = mean{n, axes[i].commanded, v * float64(n)}
		}
	}
	whole.endWindow()
	return whole.axes, [3]string{"true", "true", "true"}
}

func (c *checks) checkActions() {
	bad := c.badActions
	c.add(tile{"Bad actions", fmt.Sprint(bad.count), "non-finite or absurd", ""})
	if bad.count > 0 {
		text := "The policy gave " + counted(bad.count, "non-finite or absurd action")
		c.flag(warningLevel, text, &jump{bad.first, ofJoint(actionSignals, 0)})
	}
}

func (c *checks) checkClamps() {
	share := func(y tally) float64 { return float64(y.count) / float64(max(c.stats.PolicyTicks, 1)) }
	mostClamped := func(count func(jointSummary) int64) (index int, name string) {
		j := slices.MaxFunc(c.joints, func(a, b jointSummary) int { return cmp.Compare(count(a), count(b)) })
		return slices.Index(c.joints, j), shorten(j.Name)
	}
	byRange, byTorque := share(c.rangeClamps), share(c.torqueClamps)
	ofRange := "range " + percent(byRange) + ": routine"
	if byRange > usualRangeClamps {
		ofRange = "range " + percent(byRange) + ": many"
	}
	c.add(tile{"Torque clamps", percent(byTorque), ofRange, ""})
	if byTorque > usualTorqueClamps {
		joint, name := mostClamped(func(j jointSummary) int64 { return j.TorqueClamps })
		text := fmt.Sprintf("The torque limit acted on %s of the walk's ticks, most of all at %s",
			percent(byTorque), name)
		c.flag(warningLevel, text, &jump{c.torqueClamps.first, ofJoint(clampSignals, joint)})
	}
	if byRange > usualRangeClamps {
		joint, name := mostClamped(func(j jointSummary) int64 { return j.RangeClamps })
		text := fmt.Sprintf("Targets were clamped to a joint's range on %s of the walk's ticks, most of all at %s. "+
			"That changes the gait, unless training clamped them too", percent(byRange), name)
		at := &jump{c.rangeClamps.first, ofJoint("range_clamp position# action#", joint)}
		c.findings = append(c.findings, finding{noteLevel, text, at})
	}
	if limited := share(c.commandClamps); limited > usualRangeClamps {
		text := "The command was beyond the policy's range or the speed cap on " + percent(limited) +
			" of the walk's ticks"
		c.findings = append(c.findings, finding{noteLevel, text, &jump{c.commandClamps.first, velocitySignals}})
	}
}

// unusual reports that something was lost on more ticks than chance explains. A single loss never is.
func (c *checks) unusual(y tally) bool {
	return y.count > 1 && float64(y.count) > usualLoss*float64(c.stats.Ticks)
}

func (c *checks) checkLink() {
	c.add(tile{"Link errors", fmt.Sprint(c.linkErrors.count), counted(c.noState.count, "state") + " lost", ""})
	if c.unusual(c.linkErrors) {
		text := "The link had " + counted(c.linkErrors.count, "error")
		c.flag(warningLevel, text, &jump{c.linkErrors.first, linkSignals})
	}
	if c.unusual(c.noState) {
		text := "The state was missing or implausible on " + counted(c.noState.count, "tick")
		c.flag(warningLevel, text, &jump{c.noState.first, linkSignals})
	}
}

func (c *checks) checkTiming() {
	delay, missed := c.stats.Delay.Percentiles(), counted(c.missed.count, "tick")
	t := tile{"Host's delay, 99%", microseconds(delay.P99), missed + " missed", ""}
	if c.log.VirtualTime && delay.Max == 0 {
		t.Label, t.Value = "Host's delay", "none"
	}
	c.add(t)
	if c.unusual(c.missed) {
		c.flag(warningLevel, "The loop missed "+missed, &jump{c.missed.first, timingSignals})
	}
	if delay.P99 > float64(usualDelay.Microseconds()) {
		text := fmt.Sprintf("One tick in a hundred took %s or more from sensing to commanding, and the worst %s",
			microseconds(delay.P99), microseconds(delay.Max))
		c.flag(warningLevel, text, nil)
	}
}
