package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/junit"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/record"
)

func init() {
	register[replayCmd]("replay",
		"Run a log through the controller again, or check a policy against a trace from training.")
}

type replayCmd struct {
	Files     []string `arg:"" name:"file" help:"Logs (.mcap), folders of logs, or one trace (.csv)."`
	Policy    string   `xor:"policy" placeholder:"POLICY" help:"${replay_policy}"`
	Tolerance *float64 `placeholder:"X" help:"${replay_tolerance}"`
	JUnit     string   `name:"junit" placeholder:"FILE.xml" help:"Write the results as JUnit XML too."`
	Export    string   `xor:"policy" placeholder:"FILE" help:"${replay_export}"`
	Stretch   int      `default:"1" help:"Which stretch of policy mode a trace is made of."`
	Jobs      int      `placeholder:"N" help:"How many logs to replay at a time (default: one for each CPU)."`
	Force     bool     `help:"Replace the files of --junit and --export if they exist."`
}

func (c *replayCmd) Validate() error {
	ext := extension(c.Export)
	switch {
	case c.Tolerance != nil && !(*c.Tolerance >= 0 && *c.Tolerance <= math.MaxFloat32):
		return fmt.Errorf("--tolerance is %g, expected a finite number from 0 up", *c.Tolerance)
	case c.Jobs < 0 || c.Stretch < 1:
		return errors.New("--jobs and --stretch count from 1")
	case c.Export != "" && ext != ".csv" && ext != ".npz":
		return fmt.Errorf("--export is %q, expected a name that ends in .csv or .npz", c.Export)
	}
	return nil
}

func (c *replayCmd) Run(con *console) error {
	stopSignals := cleanUpOnSignals()
	defer stopSignals()
	if err := errors.Join(checkOutput(c.JUnit, c.Force), checkOutput(c.Export, c.Force)); err != nil {
		return err
	}
	if i := slices.IndexFunc(c.Files, isTrace); i >= 0 {
		if len(c.Files) > 1 || c.Export != "" {
			return fmt.Errorf("%s is a trace, which is checked alone and cannot be exported", c.Files[i])
		}
		return c.runTrace(con, c.Files[i])
	}

	paths, err := findLogs(c.Files)
	if err != nil {
		return err
	}
	if c.Export != "" && len(paths) > 1 {
		return fmt.Errorf("--export takes one log, and there are %d", len(paths))
	}
	batch := &replay.Batch{Paths: paths, Jobs: c.Jobs, Options: replay.Options{Tolerance: c.Tolerance}}
	if c.Policy != "" {
		if batch.Options.Policy, err = loadPolicy(con, c.Policy); err != nil {
			return err
		}
	}

	outcomes := runBatch(con, batch)
	if c.Export != "" && outcomes[0].Err == nil {
		if err := c.export(con, paths[0]); err != nil {
			return err
		}
	}
	if err := c.writeJUnit(replayCases(outcomes)...); err != nil {
		return err
	}
	return printReplays(con, outcomes)
}

func (c *replayCmd) runTrace(con *console, path string) error {
	start := time.Now()
	err := c.replayTrace(con, path)
	result := junit.Case{Name: path, Time: time.Since(start)}
	if errors.Is(err, errFailed) {
		result.Failure = "the trace does not match the policy; the command's output names the cause"
	} else if err != nil {
		result.Error = err.Error()
	}
	if writeErr := c.writeJUnit(result); writeErr != nil {
		return writeErr
	}
	return err
}

func (c *replayCmd) writeJUnit(cases ...junit.Case) error {
	if c.JUnit == "" {
		return nil
	}
	return atomicfile.Write(c.JUnit, c.Force, func(w io.Writer) error { return junit.Write(w, "trot replay", cases) })
}

func (c *replayCmd) export(con *console, path string) error {
	log, err := record.Open(path)
	if err != nil {
		return err
	}
	defer log.Close()
	var what string
	err = atomicfile.Write(c.Export, c.Force, func(w io.Writer) error {
		if extension(c.Export) == ".npz" {
			ticks, err := replay.WriteArrays(w, log)
			what = fmt.Sprintf("%d ticks", ticks)
			return err
		}
		trace, err := replay.WriteTrace(w, log, c.Stretch)
		what = fmt.Sprintf("%d ticks of policy mode (stretch %d of %d), run from a reset with no fade-in",
			trace.Rows, c.Stretch, trace.Stretches)
		return err
	})
	if err == nil {
		con.notef("Wrote %s: %s.", c.Export, what)
	}
	return err
}

func isTrace(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".txt"}, extension(path)) && !isLog(path)
}

// findLogs puts each folder's logs in its place.
func findLogs(args []string) (paths []string, err error) {
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil || !info.IsDir() {
			paths = append(paths, arg)
			continue
		}
		entries, err := os.ReadDir(arg)
		if err != nil {
			return nil, err
		}
		before := len(paths)
		for _, e := range entries {
			if extension(e.Name()) == ".mcap" && !strings.HasPrefix(e.Name(), ".") {
				paths = append(paths, filepath.Join(arg, e.Name()))
			}
		}
		if len(paths) == before {
			return nil, fmt.Errorf("the folder %s has no .mcap file", arg)
		}
	}
	return paths, nil
}
