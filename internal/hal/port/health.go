package port

import "time"

// Replies counts those that a driver did not get in time, by what became of them. Each has another cure.
type Replies struct {
	// Late replies came sound, after the driver had stopped waiting.
	Late uint32 `json:"late"`
	// Lost replies never came.
	Lost uint32 `json:"lost"`
	// Damaged replies came as bytes that made no frame.
	Damaged uint32 `json:"damaged"`
}

// CameLate takes a reply that was counted as lost for a late one.
func (r *Replies) CameLate() {
	if r.Lost > 0 {
		r.Lost--
		r.Late++
	}
}

// Health is how a line has done since it was opened.
type Health struct {
	Line string
	// Delay is what an exchange took beyond its bytes' time on the wire, when the line was opened.
	Delay time.Duration
	Replies
	// Baud is its rate now, or zero for a line that is not a UART's.
	Baud int
	Path Path
}

// Path is what a line adds to the time from the sensors' sample to the command's arrival.
type Path struct {
	// Reading and Command are on the wire, and Waiting is all else: adapters, and the device's own work.
	Reading, Waiting, Command time.Duration
}

// Total adds the parts up.
func (p Path) Total() time.Duration { return p.Reading + p.Waiting + p.Command }

// Total adds up the lines' counts.
func Total(links []Health) (total Replies) {
	for _, l := range links {
		total.Late += l.Late
		total.Lost += l.Lost
		total.Damaged += l.Damaged
	}
	return total
}

// Monitored is a robot that knows how its lines do. Links is for the goroutine that reads the robot, and allocates.
type Monitored interface {
	Links() []Health
}

// Timed is a robot that knows when its commands reach the device.
type Timed interface {
	// Transit is a correction. A caller can measure the time from the start of a Read, less State.Age, to the end of
	// the last Write. Adding Transit to that gives the time from the sensors' sample to the command's arrival.
	// It may be negative. It does not allocate.
	Transit() time.Duration
}

// NotableDelay is the least Health.Delay that is worth naming: half a frame of full-speed USB.
const NotableDelay = 500 * time.Microsecond

// LatencyAdvice is the usual cure for a delay.
const LatencyAdvice = "lower the USB adapter's latency (set its latency timer to 1 ms, and use no hub)"
