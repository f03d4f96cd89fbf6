package bridge

import (
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// deviceBauds are those of the STM32 firmware.
var deviceBauds = []int{4_000_000, 3_000_000, 2_000_000}

// deviceRate is the device's side of a change of rate.
type deviceRate struct {
	baud       int  // 0 for the starting rate
	doubted    bool // a switch or some bytes have come, and no sound frame since
	doubtSince time.Duration
}

// Baud implements port.Switching.
func (d *Device) Baud() int { return d.rate.baud }

// doubt starts the time after which the device falls back, unless that is running already.
func (r *deviceRate) doubt(now time.Duration) {
	if !r.doubted {
		r.doubted, r.doubtSince = true, now
	}
}

// fallBack finds a host that is at the starting rate. Mere silence changes nothing, since a host may pause.
func (r *deviceRate) fallBack(now time.Duration) {
	if r.doubted && now-r.doubtSince >= wire.FallBackAfter {
		r.baud = 0
	}
}

func (d *Device) switchRate(now time.Duration, payload []byte) (wire.Kind, []byte) {
	baud, err := wire.DecodeBaud(payload)
	if err != nil || baud != 0 && !slices.Contains(deviceBauds, baud) {
		d.missed++
		return 0, nil
	}
	d.rate.baud = baud
	d.rate.doubt(now)
	return wire.KindSwitched, wire.AppendBaud(d.payload, baud)
}
