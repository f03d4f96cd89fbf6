package socket

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/perception"
)

const (
	// sendPeriod is half a usual tick.
	sendPeriod = 10 * time.Millisecond
	// dialPeriod is well under the time that a robot takes to stand up.
	dialPeriod = 200 * time.Millisecond
)

// ScanSender is a simulator's stand-in for a robot's mapping program. It asks a run which height scans it takes,
// and supplies them.
type ScanSender struct {
	Path string
	// Note hears of each run that is found, and of the scans that it takes.
	Note func(names []string)

	scanner atomic.Pointer[perception.Scanner]
}

// Follow measures the world. Call it every few milliseconds, from the goroutine that owns that.
func (s *ScanSender) Follow(ground perception.Ground) {
	if scanner := s.scanner.Load(); scanner != nil {
		scanner.Follow(ground, clock.Real{}.Now())
	}
}

// Run serves one run after another until ctx ends.
func (s *ScanSender) Run(ctx context.Context) {
	for sleep(ctx, dialPeriod) {
		client, err := Dial(s.Path)
		if err != nil {
			continue // no run has started yet
		}
		s.serve(ctx, client)
		s.scanner.Store(nil)
		_ = client.Close() // nothing is waiting to be sent
	}
}

// serve returns when the run is lost.
func (s *ScanSender) serve(ctx context.Context, client *Client) {
	status, err := client.Status()
	if err != nil {
		return
	}
	var inputs []perception.Input
	var names []string
	var newest control.Input
	for _, e := range status.Externals {
		if e.Grid != nil && e.Size == len(e.Grid.X)*len(e.Grid.Y) {
			term := policy.External{Name: e.Name, Size: e.Size}
			inputs = append(inputs, perception.Input{External: term, Grid: e.Grid})
			names = append(names, e.Name)
			newest.External = append(newest.External, control.External{Values: make([]float32, e.Size), Age: -1})
		}
	}
	s.Note(names)
	scanner := perception.NewScanner(inputs, nil)
	s.scanner.Store(scanner)
	for err == nil && sleep(ctx, sendPeriod) {
		newest.Time = clock.Real{}.Now()
		scanner.Poll(&newest)
		err = sendFresh(client, names, newest.External)
	}
}

// sendFresh leaves out a scan that a stalled simulator has not renewed, since the run dates what it gets.
func sendFresh(client *Client, names []string, scans []control.External) error {
	if len(names) == 0 {
		return client.Do(Request{Op: "status"}) // to learn when the run ends
	}
	for i, scan := range scans {
		if scan.Age < 0 || scan.Age > 2*sendPeriod {
			continue
		}
		if err := client.Do(Request{Op: "external", Name: names[i], Value: scan.Values}); err != nil {
			return err
		}
	}
	return nil
}

// sleep reports whether ctx is still alive afterwards.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
