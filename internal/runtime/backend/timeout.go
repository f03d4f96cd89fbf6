package backend

import (
	"fmt"
	"time"

	"github.com/trotrt/trot/internal/yamlfile"
)

// readReplyTimeout takes the key from a bridge or a bus. It gives zero for the default.
func readReplyTimeout(n *yamlfile.Node) time.Duration {
	return n.Get("reply_timeout_s").Seconds(minReplyTimeout, longestPeriod, 0)
}

// checkReplyTimeout refuses a wait after which the tick could do nothing with the reply.
func (o *Options) checkReplyTimeout(timeout time.Duration) error {
	longest := o.Period * 9 / 10 // the policy and the command need the rest
	switch {
	case timeout > longest:
		return fmt.Errorf("reply_timeout_s is %g, which leaves too little of the period of %v; lower it to %g or less",
			timeout.Seconds(), o.Period, longest.Seconds())
	case o.MaxDelay > 0 && timeout > o.MaxDelay:
		return fmt.Errorf("reply_timeout_s is %g, but a tick that takes over %g s is late; "+
			"lower it, or raise max_delay_s", timeout.Seconds(), o.MaxDelay.Seconds())
	}
	return nil
}
