package evaluate

import (
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/safetext"
)

// SlowNetwork is how one that runs beside the tick fits its delay on this computer, in s.
// The walks cannot show that, since in virtual time it is never late.
type SlowNetwork struct {
	Name    string  `json:"name"`
	Takes   float64 `json:"computer_s"`
	Allowed float64 `json:"allowed_s"`
}

func timeSlowNetworks(p *policy.Policy, clk clock.Clock) (timed []SlowNetwork) {
	for i, n := range p.Spec().Networks {
		if !n.Slow() {
			continue
		}
		// The time is reported, so no run counts as quick enough to stop at.
		quickest := preflight.Quickest(p.Model(i).NewSession().Run, clk, 0)
		allowed := time.Duration(n.Lag()) * p.Period()
		timed = append(timed, SlowNetwork{Name: n.Name, Takes: round(quickest.Seconds()), Allowed: allowed.Seconds()})
	}
	return timed
}

func (n *SlowNetwork) late() bool { return n.Takes > n.Allowed }

// sentence has no full stop.
func (n *SlowNetwork) sentence() string {
	return "On this computer its slow network " + safetext.Line(n.Name) + " takes " + milliseconds(n.Takes) +
		", and its delay allows " + milliseconds(n.Allowed)
}
