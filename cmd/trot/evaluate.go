package main

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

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

const maxSeeds = 100

func (c *evaluateCmd) Validate() error {
	if c.Seeds < 1 || c.Seeds > maxSeeds {
		return fmt.Errorf("--seeds is %d, expected 1 to %d", c.Seeds, maxSeeds)
	}
	return c.check()
}

func (c *evaluateCmd) Run(con *console) error {
	defer cleanUpOnSignals()()
	if err := checkOutput(c.Output, c.Force); err != nil {
		return err
	}
	robot, err := config.LoadRobotFor(c.Robot, c.Factory)
	if err != nil {
		return err
	}
	warnOfBlanks(con, robot.Blanks)
	var candidates []evaluate.Candidate
	for _, path := range c.Policies {
		p, err := loadPolicy(con, path)
		if err != nil {
			return err
		}
		candidates = append(candidates, evaluate.Candidate{Path: path, Policy: p})
	}
	ticks := time.Tick(progressTime)
	result, err := evaluate.Run(candidates, evaluate.Options{
		Robot: robot, World: c.options(), Seeds: c.Seeds, Clock: clock.Real{},
		Warn: func(warning string) { con.warnf("%s", warning) },
		Progress: func(share float64) {
			select {
			case <-ticks:
				con.notef("walking: %.0f%%", 100*share)
			default:
			}
		},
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
		const row = "  %-28s\t%s\n"
		fmt.Fprintf(columns, row, "", strings.Join(names, "\t"))
		for _, r := range table.Rows {
			fmt.Fprintf(columns, row, r.Label, strings.Join(r.Cells, "\t"))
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
