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

// runBatch shows progress on standard error.
func runBatch(con *console, b *replay.Batch) []replay.Outcome {
	var done atomic.Int32
	if len(b.Paths) > 1 {
		b.Done = func(o *replay.Outcome) { con.notef("[%d/%d] %s", done.Add(1), len(b.Paths), safetext.Line(o.Path)) }
	}
	ended := make(chan []replay.Outcome)
	spawn.Go(func() { ended <- b.Run() })
	ticks := time.Tick(progressInterval)
	for {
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
	summary := replaySummary{Causes: []replay.Cause{}, Logs: []replay.Outcome{}}
	var readErrors error
	matched := 0
	for _, o := range outcomes {
		if o.Err != nil {
			readErrors = errors.Join(readErrors, o.Err)
			continue
		}
		con.printf("%s: %s", safetext.Line(o.Path), describeReplay(o.Result))
		summary.Logs = append(summary.Logs, o)
		summary.Ticks += o.Ticks
		summary.MaxAbsError = max(summary.MaxAbsError, o.MaxAbsError)
		for _, c := range o.Causes {
			c.Message = o.Path + ": " + c.Message
			summary.Causes = append(summary.Causes, c)
		}
		if o.Match {
			matched++
		}
	}
	summary.Match = matched == len(outcomes)
	if readErrors != nil {
		summary.Error = readErrors.Error()
	}

	var err error
	if len(outcomes) > 1 {
		con.printf("\n%d of %d logs match\n", matched, len(outcomes))
		err = con.report(summary)
	} else if readErrors == nil {
		err = con.report(outcomes[0])
	}
	err = errors.Join(readErrors, err)
	if err == nil && !summary.Match {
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
		} else {
			c.Output = describeReplay(o.Result)
			if !o.Match {
				c.Failure = o.Causes[0].Message
			}
		}
		cases = append(cases, c)
	}
	return cases
}
