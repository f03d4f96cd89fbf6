package factory

import (
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/latest"
)

// Inbox takes the robot's states from one goroutine, which may be the sender's, and never makes it wait.
type Inbox struct {
	reports *latest.Value[arrival] // for the tick
	remotes *latest.Value[Remote]
	motions *latest.Value[motion] // for the sender

	count, errors atomic.Uint32 // states that were sound, and that were lost or damaged
	first, last   atomic.Int64  // times of arrival
	gap           atomic.Int64  // the longest time between two states
	faults        atomic.Uint32 // the hal.Faults of the last state
	unnoticed     atomic.Uint32 // those of all states since the sender last looked
}

type arrival struct {
	state hal.State
	at    time.Duration
}

type motion struct{ angle, speed [hal.MaxJoints]float32 }

func newInbox() *Inbox {
	return &Inbox{
		reports: latest.New(func() arrival { return arrival{} }),
		remotes: latest.New(func() Remote { return Remote{} }),
		motions: latest.New(func() motion { return motion{} }),
	}
}

// Deliver copies a sound state that arrived at the given time.
func (in *Inbox) Deliver(r *Report, at time.Duration) {
	var faults hal.Faults
	for _, status := range r.State.Motor {
		if status != hal.MotorOK {
			faults |= hal.FaultMotor
		}
	}
	if r.Remote.Held == Stop {
		faults |= hal.FaultEmergencyStop
	}

	draft := in.reports.Draft()
	draft.state, draft.at = r.State, at
	draft.state.Faults = faults
	in.reports.Publish()
	*in.remotes.Draft() = r.Remote
	in.remotes.Publish()
	*in.motions.Draft() = motion{r.State.Position, r.State.Velocity}
	in.motions.Publish()

	in.faults.Store(uint32(faults))
	in.unnoticed.Or(uint32(faults))
	before := in.last.Swap(int64(at))
	if in.count.Load() == 0 {
		in.first.Store(int64(at))
	} else {
		in.gap.Store(max(in.gap.Load(), int64(at)-before))
	}
	in.count.Add(1)
}

// Missed counts states that were damaged or lost.
func (in *Inbox) Missed(n uint32) { in.errors.Add(n) }

// Age is how long ago the last state arrived.
func (in *Inbox) Age(now time.Duration) time.Duration { return now - time.Duration(in.last.Load()) }
