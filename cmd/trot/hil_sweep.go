package main

import (
	"errors"

	"github.com/trotrt/trot/internal/runtime/hil"
	"github.com/trotrt/trot/internal/safetext"
)

// sweep finds how much delay or loss each scenario survives. It fails only if one survives none.
func (c *hilCmd) sweep(con *console, runner *hil.Runner, scenarios []*hil.Scenario) error {
	var sweeps []hil.Sweep
	passed := true
	for _, s := range scenarios {
		sweep, err := runner.Sweep(s, c.Sweep, c.seed(s), c.Runs)
		if err != nil {
			return err
		}
		if runner.Interrupted() {
			con.fail(errors.New("the sweep was interrupted"))
			return errFailed
		}
		if sweep.Failure != nil {
			sweep.Failure.Reproduce = c.repeatCommand(sweep.Failure)
			if sweep.Inject != "" {
				sweep.Failure.Reproduce += "  # with " + sweep.Inject + " last in its timeline"
			}
		}
		c.printSweep(con, &sweep)
		sweeps = append(sweeps, sweep)
		passed = passed && sweep.Survives != nil
	}
	return con.conclude(map[string]any{"target": runner.Target, "sweep": c.Sweep, "sweeps": sweeps}, passed)
}

func (c *hilCmd) printSweep(con *console, sweep *hil.Sweep) {
	name := safetext.Line(sweep.Scenario)
	switch {
	case sweep.Survives == nil:
		con.printf("%s does not pass even with no %s\n", name, c.Sweep)
	case sweep.Failure == nil:
		con.printf("%s survives %d %s of %s, the most that is tried\n", name, *sweep.Survives, sweep.Unit, c.Sweep)
	default:
		con.printf("%s survives %d %s of %s, and fails at %d %[3]s\n",
			name, *sweep.Survives, sweep.Unit, c.Sweep, *sweep.FailsAt)
	}
	if sweep.Failure != nil {
		printNotes(con, sweep.Failure.Notes())
	}
}
