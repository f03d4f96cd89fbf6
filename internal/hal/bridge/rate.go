package bridge

import (
	"cmp"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// trialEchoes carry 85,000 bits, so a line that would spoil one tick in twenty seldom passes.
	trialEchoes = 16
	// switchTries outlast the fall back of a device whose answer was lost, twice over.
	switchTries = 5
)

// rate is the host's side of a change of rate.
type rate struct {
	baud    int // the line's, now
	ceiling int // the most that is still worth a try
	wanted  int // in the switch under way
	failed  int // the fastest that did not pass its trial
	count   int // of the stage's tries, or of its echoes
	unheard int // polls since the last sound frame
	// spent is the time that trials have cost, which does not count against Open.
	spent time.Duration
}

func (c Config) startBaud() int { return cmp.Or(c.Baud, DefaultBaud) }

func (c Config) topBaud() int { return max(c.startBaud(), c.MaxBaud) }

// chooseBaud is the fastest rate that the device offers and the adapter takes, or 0 if none beats the starting one.
func (r *Robot) chooseBaud() (best int) {
	for _, baud := range r.offer.Bauds {
		if baud > max(best, r.config.startBaud()) && baud <= r.rate.ceiling && r.setBaud(baud) {
			best = baud
		}
	}
	r.slowDown()
	return best
}

func (r *Robot) setBaud(baud int) bool {
	if port.SetBaud(r.conn, baud) != nil {
		return false
	}
	r.rate.baud = baud
	return true
}

// slowDown goes back to the starting rate, at which the device can always be found in the end.
func (r *Robot) slowDown() {
	if start := r.config.startBaud(); r.rate.baud != start {
		_ = port.SetBaud(r.conn, start) // a port that is gone comes back at that rate
		r.rate.baud = start
	}
}

// restoreRate spares the next host a wait. Its answer also shows that the last command has left at the raised rate.
func (r *Robot) restoreRate() {
	if r.rate.baud == r.config.startBaud() {
		return
	}
	deadline := r.clk.Now() + retryPeriod
	err := r.send(wire.KindSwitch, wire.AppendBaud(r.payload, 0), deadline)
	var f wire.Frame
	for late := 0; err == nil && f.Kind != wire.KindSwitched; {
		f, err = r.receive(deadline, &late)
	}
}

// beginTrial follows the device to the new rate.
func (r *Robot) beginTrial() {
	if !r.setBaud(r.rate.wanted) {
		r.abandonRate()
		return
	}
	r.enter(trying)
	r.retryAt = r.clk.Now() + wire.SwitchTime
}

// abandonRate starts afresh, below the rate that has failed. The hellos make the device fall back.
func (r *Robot) abandonRate() {
	r.rate.ceiling = r.rate.wanted - 1
	r.rate.failed = max(r.rate.failed, r.rate.wanted)
	r.rate.spent += switchTries * retryPeriod
	r.enter(greeting)
}

// rateFailed reports that the stage's last frame has gone unanswered, and may not be repeated.
func (r *Robot) rateFailed() bool {
	noEcho := r.stage == trying && r.awaiting
	noSwitch := r.stage == switching && r.rate.count == switchTries
	return noEcho || noSwitch
}

// shouldSearch is true for every other poll, once a device at a raised rate has been silent for its watchdog's time.
// One whose states are merely late is not silent.
func (r *Robot) shouldSearch() bool {
	silence := time.Duration(r.rate.unheard) * r.config.Period
	return r.rate.baud != r.config.startBaud() && silence >= hal.WatchdogTimeout && r.rate.unheard%2 == 1
}

// search polls at the starting rate, where a device is that was reset or has fallen back.
// Commands stay at the raised rate, in case only the states are being lost.
func (r *Robot) search(s *hal.State, deadline time.Duration) error {
	raised := r.rate.baud
	r.slowDown()
	err := r.poll(s, deadline)
	switch {
	case r.stage != inSession:
		return err
	case err != nil && r.setBaud(raised):
		return err
	}
	r.endSession() // the next handshake finds out what the line still carries
	return hal.ErrDisconnected
}

// echoPayload holds every value of a byte.
func echoPayload(dst []byte) []byte {
	for i := range wire.MaxEcho {
		dst = append(dst, byte(i))
	}
	return dst
}

// rateWarning is "" unless a trial has failed.
func (r *Robot) rateWarning() string {
	if r.rate.failed == 0 {
		return ""
	}
	return fmt.Sprintf("the line to the bridge did not carry %d baud, and runs at %d; shorten its wires, "+
		"or set max_baud: %[2]d under hardware.bridge to spare the trial", r.rate.failed, r.rate.baud)
}
