package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/trotrt/trot/internal/runtime/offline/parity"
	"github.com/trotrt/trot/internal/safetext"
)

func (c *replayCmd) replayTrace(con *console, path string) error {
	if c.Policy == "" {
		return fmt.Errorf("%s is a trace; say which policy to check against it with --policy", path)
	}
	p, err := loadPolicy(con, c.Policy)
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	trace, err := parity.ReadTrace(path, f)
	if err != nil {
		return err
	}

	tolerance := parity.Tolerance
	if c.Tolerance != nil {
		tolerance = *c.Tolerance
	}
	result, err := parity.Check(p, trace, tolerance)
	if err != nil {
		return err
	}
	printParity(con, result, tolerance)
	return con.conclude(result, result.Match)
}

func printParity(con *console, r *parity.Result, tolerance float64) {
	verdict := "match"
	if !r.Match {
		verdict = "MISMATCH"
	}
	con.printf("%s over %d ticks: the largest difference is %.2g (tolerance %g)\n",
		verdict, r.Ticks, r.MaxAbsError, tolerance)
	con.printf("checked: %s\n", safetext.Line(strings.Join(r.Checked, ", ")))
	for _, note := range r.Notes {
		con.printf("note: %s\n", note)
	}
	for _, cause := range r.Causes {
		con.printf("\n[%s] %s\n", cause.Kind, safetext.Line(cause.Message))
		if m := cause.First; m != nil {
			con.printf("  first on tick %d, %s %s: the trace has %.6g, Trot %.6g\n",
				m.Tick, m.Term, safetext.Line(m.Element), m.Trace, m.Trot)
		}
	}
}
