package conformance

import (
	"io"
	"time"

	"github.com/trotrt/trot/internal/junit"
)

// Status is how a check went.
type Status string

// The statuses.
const (
	Passed  Status = "pass"
	Failed  Status = "fail"
	Warned  Status = "warn" // it broke a rule that the protocol's first text left open
	Skipped Status = "skip" // it could not be judged
)

// Result is one check's.
type Result struct {
	Name string `json:"name"`
	// Section is the heading in docs/protocol.md under which its rule stands.
	Section string  `json:"section"`
	Status  Status  `json:"status"`
	Reason  string  `json:"reason,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Left is how the motors were left, by the device's own report.
type Left string

// The ways to be left.
const (
	Untouched Left = "untouched" // no session was started
	Damping   Left = "damping"
	Limp      Left = "limp"
	Unknown   Left = "unknown" // the device did not say that it was disarmed
)

// Report is what `trot hil --conformance --json` prints.
type Report struct {
	// Device is what it calls itself, unchecked.
	Device  string   `json:"device"`
	Passed  int      `json:"passed"`
	Failed  int      `json:"failed"`
	Warned  int      `json:"warned"`
	Skipped int      `json:"skipped"`
	Results []Result `json:"checks"`
	Unseen  []string `json:"never_judged"`
	// Armed says that the device could be armed, which most checks need.
	Armed       bool `json:"armed"`
	Interrupted bool `json:"interrupted"`
	Left        Left `json:"left"`
}

func (r *Report) add(result Result) {
	r.Results = append(r.Results, result)
	switch result.Status {
	case Passed:
		r.Passed++
	case Failed:
		r.Failed++
	case Warned:
		r.Warned++
	case Skipped:
		r.Skipped++
	}
}

// OK reports that the run came to its end, and found nothing wrong.
func (r *Report) OK() bool { return r.Failed == 0 && !r.Interrupted && r.Left != Unknown }

// WriteJUnit writes the report as one suite. A warning is a pass with its reason in the output.
func (r *Report) WriteJUnit(w io.Writer) error {
	var cases []junit.Case
	for _, result := range r.Results {
		c := junit.Case{Name: result.Name, Time: time.Duration(result.Seconds * float64(time.Second))}
		c.Output = "docs/protocol.md: " + result.Section
		switch result.Status {
		case Failed:
			c.Failure = result.Reason
		case Skipped:
			c.Skipped = result.Reason
		case Warned:
			c.Output += "\nwarning: " + result.Reason
		}
		cases = append(cases, c)
	}
	return junit.Write(w, "trot hil --conformance", cases)
}
