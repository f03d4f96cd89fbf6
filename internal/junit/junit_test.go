package junit

import (
	"bytes"
	"encoding/xml"
	"testing"
	"time"
)

func TestCountsAndEscapes(t *testing.T) {
	const awkward = `a<b>&"]]>`
	var b bytes.Buffer
	err := Write(&b, "suite", []Case{
		{Name: "passes", Time: 1500 * time.Millisecond, Output: "\x1b[2J"},
		{Name: awkward, Failure: awkward + "\nmore"},
		{Name: "broken", Error: "no file"},
	})
	var got struct {
		Suite struct {
			Tests    int        `xml:"tests,attr"`
			Failures int        `xml:"failures,attr"`
			Errors   int        `xml:"errors,attr"`
			Time     string     `xml:"time,attr"`
			Cases    []testCase `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err != nil || xml.Unmarshal(b.Bytes(), &got) != nil {
		t.Fatalf("%v in:\n%s", err, &b)
	}
	s := got.Suite
	if s.Tests != 3 || s.Failures != 1 || s.Errors != 1 || s.Time != "1.500" || s.Cases[0].Failure != nil ||
		s.Cases[1].Name != awkward || *s.Cases[1].Failure != (reason{awkward, awkward + "\nmore"}) {
		t.Errorf("got:\n%s", &b)
	}
}
