package main

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/offline/evaluate"
	"github.com/trotrt/trot/internal/safetext"
)

func init() {
	register[evaluateCmd]("evaluate", "Measure how well policies track, and how much imperfection they survive.")
}

type evaluateCmd struct {
	Policies []string `arg:"" name:"policy" help:"Policy folders, to compare side by side."`
	Robot    string   `required:"" placeholder:"R" help:"A preset's name, a robot.yaml, or a URDF."`
	Factory  bool     `help:"Emulate --robot as its maker ships it, on a network."`
	worldFlags
	Seeds  int    `default:"3" placeholder:"N" help:"How many seeds each walk is made with (default 3)."`
	Output string `short:"o" placeholder:"PAGE.html" help:"Also write a page with plots."`
	Force  bool   `help:"Replace that file if it exists."`
}

// maxSeeds keeps a typing mistake from starting hours of work: each seed repeats every walk.
const maxSeeds = 100

func (c *evaluateCmd) Validate() error {
	if c.Seeds < 1 || c.Seeds > maxSeeds {
		return fmt.Errorf("--seeds is %d, expected 1 to %d", c.Seeds, maxSeeds)
	}
	return c.check()
}

func (c *evaluateCmd) Run(con *console) error {
	stopSignals := cleanUpOnSignals()
	defer stopSignals()
	if err := checkOutput(c.Output, c.Force); err != nil {
		return err
	}
	robot, err := config.LoadRobotFor(c.Robot, c.Factory)
	if err != nil {
		return err
	}
	warnOfBlanks(con, robot.Blanks)
	policies, err := loadPolicies(con, c.Policies)
	if err != nil {
		return err
	}
	var candidates []evaluate.Candidate
	for i, p := range policies {
		candidates = append(candidates, evaluate.Candidate{Path: c.Policies[i], Policy: p})
	}

	progress := con.progressNotes()
	result, err := evaluate.Run(candidates, evaluate.Options{
		Robot: robot, World: c.options(), Seeds: c.Seeds, Clock: clock.Real{},
		Warn:     con.warn,
		Progress: func(share float64) { progress("walking: %.0f%%", 100*share) },
	})
	if err != nil {
		return err
	}

	// The figures took long to get, so they are printed even if the page cannot be written.
	printEvaluation(con, result)
	if err := errors.Join(con.report(result), c.writePage(con, result)); err != nil {
		return err
	}
	for _, p := range result.Policies {
		if !p.OK {
			return errFailed
		}
	}
	return nil
}

func (c *evaluateCmd) writePage(con *console, result *evaluate.Result) error {
	if c.Output == "" {
		return nil
	}
	err := atomicfile.Write(c.Output, c.Force, result.WritePage)
	if err == nil {
		con.printf("Wrote %s; open it in a browser.\n", c.Output)
	}
	return err
}

func printEvaluation(con *console, r *evaluate.Result) {
	con.printf("%s\n", safetext.Line(r.Setting()))
	var names []string
	for _, p := range r.Policies {
		names = append(names, safetext.Line(p.Name))
	}
	for _, table := range r.Tables() {
		var text strings.Builder
		columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
		// The padding lines the tables up with each other.
		const format = "  %-28s\t%s\n"
		fmt.Fprintf(columns, format, "", strings.Join(names, "\t"))
		for _, row := range table.Rows {
			fmt.Fprintf(columns, format, row.Label, strings.Join(row.Cells, "\t"))
		}
		_ = columns.Flush() // into memory
		con.printf("\n%s\n%s", table.Title, text.String())
	}
	con.printf("\n")
	for i, p := range r.Policies {
		con.printf("%s: %s\n", names[i], p.Verdict)
		for _, note := range p.Notes() {
			con.printf("  %s\n", safetext.Line(note))
		}
	}
}
