// Package notify tells systemd how a run is doing.
package notify

import (
	"net"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/spawn"
)

const (
	// pollInterval is how soon systemd hears of a new mode. A short watchdog makes the polls more frequent.
	pollInterval = 100 * time.Millisecond
	// feedsPerWatchdog leaves room for a few late or lost messages before systemd ends the service.
	feedsPerWatchdog = 4
)

// Attach reports readiness after the first tick, then the mode, and feeds the
// watchdog for as long as ticks advance. Outside systemd it does nothing.
func Attach(s *session.Session) error {
	path := os.Getenv("NOTIFY_SOCKET")
	if path == "" {
		return nil
	}
	watchdog, err := daemon.SdWatchdogEnabled(false)
	if err != nil {
		return err
	}

	// daemon.SdNotify connects anew for each message, and nothing collects that garbage while the robot is armed.
	conn, err := net.Dial("unixgram", path)
	if err != nil {
		return err
	}
	send := func(message []byte) {
		_ = conn.SetWriteDeadline(time.Now().Add(pollInterval))
		if _, err := conn.Write(message); err != nil && !os.IsTimeout(err) {
			// systemd may have made its socket anew. If this fails too, its watchdog is what notices.
			_, _ = daemon.SdNotify(false, string(message))
		}
	}

	r := reporter{send: send, feedEvery: watchdog / feedsPerWatchdog}
	period := pollInterval
	if watchdog > 0 {
		period = max(min(period, r.feedEvery), time.Millisecond)
	}
	stop := make(chan struct{})
	done := spawn.Go(func() {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				r.look(s.Status())
			case <-stop:
				return
			}
		}
	})
	s.OnClose(func() error {
		close(stop)
		<-done
		send([]byte(daemon.SdNotifyStopping))
		return conn.Close()
	})
	return nil
}

// reporter decides what to say.
type reporter struct {
	send      func([]byte)
	feedEvery time.Duration // 0 without a watchdog

	ready bool
	mode  control.Mode
	fed   time.Duration // when the watchdog was last fed
}

var alive = []byte(daemon.SdNotifyWatchdog)

func (r *reporter) look(s session.Status) {
	if s.Counts.Ticks == 0 {
		return
	}
	if !r.ready || s.Mode != r.mode {
		message := "STATUS=" + s.Mode.String()
		if s.Fault.Code != control.FaultNone {
			message += ", fault " + s.Fault.Code.String()
		}
		if !r.ready {
			message += "\n" + daemon.SdNotifyReady
		}
		r.send([]byte(message))
		r.ready = true
		r.mode = s.Mode
	}
	// This is the time of the latest tick, so it stands still when the loop does.
	if r.feedEvery > 0 && s.Time-r.fed >= r.feedEvery {
		r.send(alive)
		r.fed = s.Time
	}
}
