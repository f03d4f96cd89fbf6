package hil

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/junit"
)

// Status is how a scenario went.
type Status string

// The statuses.
const (
	Passed  Status = "pass"
	Failed  Status = "fail"
	Broken  Status = "error" // it could not be run
	Skipped Status = "skip"  // the target cannot do all of it
)

// Result is one scenario's, as `trot hil --json` prints it.
type Result struct {
	Scenario string   `json:"scenario"`
	Status   Status   `json:"status"`
	Seed     int      `json:"seed"`
	Seconds  float64  `json:"seconds"`
	Reasons  []string `json:"reasons,omitempty"`
	Log      string   `json:"log,omitempty"`
	// Reproduce is the caller's to set: the command that runs it again.
	Reproduce string `json:"reproduce,omitempty"`
}

// Bad reports a failure or an error.
func (r *Result) Bad() bool { return r.Status == Failed || r.Status == Broken }

// Notes are the reasons, and then how to look into a failure.
func (r *Result) Notes() []string {
	notes := slices.Clip(r.Reasons)
	if r.Log != "" {
		notes = append(notes, "log: "+r.Log)
	}
	if r.Reproduce != "" {
		notes = append(notes, "to reproduce: "+r.Reproduce)
	}
	return notes
}

// Report is the results of one target.
type Report struct {
	Target  Target   `json:"target"`
	Passed  int      `json:"passed"`
	Failed  int      `json:"failed"`
	Errors  int      `json:"errors"`
	Skipped int      `json:"skipped"`
	Results []Result `json:"scenarios"`
}

// Add counts a result.
func (r *Report) Add(result Result) {
	r.Results = append(r.Results, result)
	switch result.Status {
	case Passed:
		r.Passed++
	case Skipped:
		r.Skipped++
	case Broken:
		r.Errors++
	case Failed:
		r.Failed++
	}
}

// WriteJUnit writes the report as one suite.
func (r *Report) WriteJUnit(w io.Writer) error {
	var cases []junit.Case
	for _, result := range r.Results {
		c := junit.Case{Name: result.Scenario, Time: time.Duration(result.Seconds * float64(time.Second))}
		notes := strings.Join(result.Notes(), "\n")
		switch result.Status {
		case Failed:
			c.Failure = notes
		case Broken:
			c.Error = notes
		case Skipped:
			c.Skipped = notes
		}
		cases = append(cases, c)
	}
	return junit.Write(w, "trot hil on "+string(r.Target), cases)
}
