// Package report turns a log into one HTML page that needs nothing else.
//
// The log is read once. A digest takes each tick: its sampler makes a row of numbers for the series behind the charts,
// its tracker holds the velocity against the command, and it notes events and incidents. Package diagnose sees the
// same ticks. The checks then give tiles and findings, and the gravest finding is the verdict. The view hands all that
// to the template and the scripts in page/, which .ci/logs/page.mjs tests in a browser.
package report
