// Package junit writes test results in the XML that CI services read.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"
)

// Case is one test. It passed if Failure, Error and Skipped are all empty.
type Case struct {
	Name string
	Time time.Duration
	// Failure is why its check failed, Error why it could not be run, and Skipped why it was not.
	Failure, Error, Skipped string
	Output                  string
}

type totals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type testCase struct {
	Name    string  `xml:"name,attr"`
	Class   string  `xml:"classname,attr"`
	Time    string  `xml:"time,attr"`
	Failure *reason `xml:"failure"`
	Error   *reason `xml:"error"`
	Skipped *reason `xml:"skipped"`
	Output  string  `xml:"system-out,omitempty"`
}

type reason struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Write writes one suite.
func Write(w io.Writer, suite string, cases []Case) error {
	var file struct {
		XMLName xml.Name `xml:"testsuites"`
		totals
		Suite struct {
			totals
			Cases []testCase `xml:"testcase"`
		} `xml:"testsuite"`
	}
	sum := totals{Name: suite, Tests: len(cases)}
	var elapsed time.Duration
	for _, c := range cases {
		elapsed += c.Time
		file.Suite.Cases = append(file.Suite.Cases, testCase{
			Name:    c.Name,
			Class:   suite,
			Time:    seconds(c.Time),
			Failure: count(c.Failure, &sum.Failures),
			Error:   count(c.Error, &sum.Errors),
			Skipped: count(c.Skipped, &sum.Skipped),
			Output:  c.Output,
		})
	}
	sum.Time = seconds(elapsed)
	file.totals, file.Suite.totals = sum, sum
	text, err := xml.MarshalIndent(file, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// count makes a reason of a text and adds one to the total, unless the text is empty.
func count(text string, total *int) *reason {
	if text == "" {
		return nil
	}
	*total++
	firstLine, _, _ := strings.Cut(text, "\n")
	return &reason{firstLine, text}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
