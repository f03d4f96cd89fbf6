package factory

import (
	"fmt"
	"time"
)

// Finding is one check of `trot doctor`. It is good if it has no Fix.
type Finding struct {
	Check, Message, Fix string
	// Fails says that the robot should not be run until it is mended.
	Fails bool
}

// leastRateShare is the part of the usual states that must arrive. It leaves a margin over a loss of one in ten,
// which a walk is sure to survive.
const leastRateShare = 0.8

// Examine judges what has been heard since the robot was opened.
func (r *Robot) Examine() []Finding {
	s := r.sender
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.traits.NoRemote {
		return append([]Finding{r.examineStates()}, s.protocol.Examine()...)
	}
	remote := Finding{Check: "remote", Message: "the robot's remote is on"}
	if !r.Remote().Present {
		remote.Message = "no remote is heard, so its stop cannot act"
		remote.Fix = "switch it on if the robot has one, and keep another way to stop within reach"
	}
	return append([]Finding{r.examineStates(), remote}, s.protocol.Examine()...)
}

func (r *Robot) examineStates() Finding {
	in, traits, now := r.inbox, r.sender.traits, r.config.Clock.Now()
	span := max(now-time.Duration(in.first.Load()), traits.Period)
	rate := float64(in.count.Load()-1) / span.Seconds()
	gap := max(time.Duration(in.gap.Load()), in.Age(now))
	f := Finding{Check: "states", Message: fmt.Sprintf(
		"%.0f states a second arrive, with gaps of up to %.1f ms, and %d were lost or damaged",
		rate, gap.Seconds()*1000, in.errors.Load())}
	if gap > freshFor || rate < leastRateShare*traits.Rate {
		f.Fix = "use a cable and not Wi-Fi, and stop other programs that load this computer or the network"
		f.Fails = gap >= traits.StateTimeout
	}
	return f
}
