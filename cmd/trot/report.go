package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/runtime/offline/report"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/safetext"
)

func init() { register[reportCmd]("report", "Turn a log into one HTML page that works offline.") }

type reportCmd struct {
	Log    string `arg:"" help:"A log that a run recorded."`
	Output string `short:"o" placeholder:"FILE.html" help:"${report_output}"`
	Force  bool   `help:"Replace that file if it exists."`

	From       time.Duration  `placeholder:"T" help:"Begin at this time since the first tick, such as 10m30s."`
	To         *time.Duration `placeholder:"T" help:"End at this time. A page of a few minutes has every tick."`
	NoDiagnose bool           `help:"Do not look for causes as trot diagnose does, which takes most of the time."`
}

func (c *reportCmd) options() (report.Options, error) {
	o := report.Options{Name: filepath.Base(c.Log), From: c.From, NoDiagnosis: c.NoDiagnose}
	if c.From < 0 {
		return o, fmt.Errorf("--from is %v; expected a time since the first tick, such as 10m30s", c.From)
	}
	if c.To == nil {
		return o, nil
	}
	o.To = *c.To
	if o.To <= o.From {
		return o, fmt.Errorf("--to is %v; expected a time after %v, where the report begins", o.To, o.From)
	}
	return o, nil
}

func (c *reportCmd) Run(con *console) error {
	stopSignals := cleanUpOnSignals()
	defer stopSignals()
	options, err := c.options()
	if err != nil {
		return err
	}
	log, err := record.Open(c.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	if c.Output == "" {
		c.Output = strings.TrimSuffix(options.Name, filepath.Ext(options.Name)) + ".html"
	}
	if err := checkOutput(c.Output, c.Force); err != nil {
		return err
	}

	progress := con.progressNotes()
	options.Progress = func() { progress("reading: %d%%", 100*log.Offset()/log.Size) }
	var verdict report.Verdict
	err = atomicfile.Write(c.Output, c.Force, func(w io.Writer) (err error) {
		if verdict, err = report.Write(w, log, options); err != nil {
			return fmt.Errorf("%s: %w", c.Log, err)
		}
		return nil
	})
	if err != nil {
		return err
	}

	con.printf("%s.\n", safetext.Line(verdict.Headline))
	for _, finding := range verdict.Findings {
		con.printf("  %s.\n", safetext.Line(finding))
	}
	con.printf("Wrote %s; open it in a browser.\n", c.Output)
	return con.report(map[string]any{"report": c.Output, "verdict": verdict})
}
