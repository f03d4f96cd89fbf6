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
)

func init() { register[reportCmd]("report", "Turn a log into one HTML page that works offline.") }

type reportCmd struct {
	Log    string `arg:"" help:"A log that a run recorded."`
	Output string `short:"o" placeholder:"FILE.html" help:"The page to write (default: the log's name with .html, in this folder)."`
	Force  bool   `help:"Replace that file if it exists."`
}

func (c *reportCmd) Run(con *console) error {
	defer cleanUpOnSignals()()
	log, err := record.Open(c.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	name := filepath.Base(c.Log)
	if c.Output == "" {
		c.Output = strings.TrimSuffix(name, filepath.Ext(name)) + ".html"
	}
	if err := checkOutput(c.Output, c.Force); err != nil {
		return err
	}
	ticks := time.Tick(progressTime)
	progress := func() {
		select {
		case <-ticks:
			con.notef("reading: %d%%", 100*log.Offset()/log.Size)
		default:
		}
	}
	var verdict report.Verdict
	err = atomicfile.Write(c.Output, c.Force, func(w io.Writer) (err error) {
		if verdict, err = report.Write(w, log, name, progress); err != nil {
			return fmt.Errorf("%s: %w", c.Log, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	con.printf("%s.\nWrote %s; open it in a browser.\n", verdict.Headline, c.Output)
	return con.report(map[string]any{"report": c.Output, "verdict": verdict})
}
