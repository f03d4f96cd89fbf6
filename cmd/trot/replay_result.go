package main

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/trotrt/trot/internal/junit"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/spawn"
)

// progressTime is how often long work says how far it is.
const progressTime = 3 * time.Second

// runBatch shows progress on standard error.
func runBatch(con *console, b *replay.Batch) []replay.Outcome {
	var done atomic.Int32
	if len(b.Paths) > 1 {
		b.Done = func(o *replay.Outcome) { con.notef("[%d/%d] %s", done.Add(1), len(b.Paths), safetext.Line(o.Path)) }
	}
	ended := make(chan []replay.Outcome)
	spawn.Go(func() { ended <- b.Run() })
	for ticks := time.Tick(progressTime); ; {
		select {
		case outcomes := <-ended:
			return outcomes
		case <-ticks:
			con.notef("replaying: %.0f%%", 100*b.Progress())
		}
	}
}

// replaySummary is the JSON for several logs.
type replaySummary struct {
	Match       bool             `json:"match"`
	Ticks       int64            `json:"ticks"`
	MaxAbsError float64          `json:"max_abs_error"`
	Causes      []replay.Cause   `json:"causes"`
	Logs        []replay.Outcome `json:"logs"`
	Error       string           `json:"error,omitempty"`
}

func printReplays(con *console, outcomes []replay.Outcome) error {
	sum := replaySummary{Causes: []replay.Cause{}, Logs: []replay.Outcome{}}
	var unread error
	matched := 0
	for _, o := range outcomes {
		if o.Err != nil {
			unread = errors.Join(unread, o.Err)
			continue
		}
		con.printf("%s: %s", safetext.Line(o.Path), describeReplay(o.Result))
		sum.Logs, sum.Ticks, sum.MaxAbsError = append(sum.Logs, o), sum.Ticks+o.Ticks, max(sum.MaxAbsError, o.MaxAbsError)
		for _, c := range o.Causes {
			c.Message = o.Path + ": " + c.Message
			sum.Causes = append(sum.Causes, c)
		}
		if o.Match {
			matched++
		}
	}
	sum.Match = matched == len(outcomes)
	if unread != nil {
		sum.Error = unread.Error()
	}
	var err error
	if len(outcomes) > 1 {
		con.printf("\n%d of %d logs match\n", matched, len(outcomes))
		err = con.report(sum)
	} else if unread == nil {
		err = con.report(outcomes[0])
	}
	if err = errors.Join(unread, err); err == nil && !sum.Match {
		return errFailed
	}
	return err
}

func describeReplay(r *replay.Result) string {
	var b strings.Builder
	fmt.Fprintln(&b, r.Verdict())
	for _, c := range r.Causes {
		fmt.Fprintf(&b, "  %s\n", safetext.Line(c.Message))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "  note: %s\n", safetext.Line(note))
	}
	if r.Other == nil || r.Ticks == 0 {
		return b.String()
	}
	pair := func(c replay.Counts) string { return fmt.Sprintf("%d -> %d", c.Logged, c.Other) }
	fmt.Fprintf(&b, "\n  With %s on the same states (counts are ticks, log -> this policy):\n",
		safetext.Line(r.Other.Name))
	table := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "  joint\tlargest (rad)\trms (rad)\trange clamps\ttorque clamps")
	for _, j := range r.Other.Joints {
		fmt.Fprintf(table, "  %s\t%.3g\t%.3g\t%s\t%s\n",
			safetext.Line(j.Name), j.Max, j.RMS, pair(j.RangeClamps), pair(j.TorqueClamps))
	}
	_ = table.Flush() // a Builder cannot fail
	fmt.Fprintf(&b, "  bad actions: %s\n", pair(r.Other.BadActions))
	return b.String()
}

func replayCases(outcomes []replay.Outcome) (cases []junit.Case) {
	for _, o := range outcomes {
		c := junit.Case{Name: o.Path, Time: o.Took}
		if o.Err != nil {
			c.Error = o.Err.Error()
		} else if c.Output = describeReplay(o.Result); !o.Match {
			c.Failure = o.Causes[0].Message
		}
		cases = append(cases, c)
	}
	return cases
}
