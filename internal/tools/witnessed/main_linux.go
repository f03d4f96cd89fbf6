// Witnessed runs a command that needs real time, and runs it again if it failed while the machine stalled.
// It prints every try's output, and how many were excused. Package witness has the rules.
//
//	witnessed trot hil --firmware examples/hil/walk.yaml
package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/trotrt/trot/internal/testenv/witness"
)

func main() {
	command := os.Args[1:]
	if len(command) == 0 {
		fmt.Fprintln(os.Stderr, "usage: witnessed COMMAND [ARG...]")
		os.Exit(2)
	}
	// It is printed in one piece, since several of these may run at once.
	var report strings.Builder
	verdict, err := witness.Retry(func() (string, bool) {
		output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		report.Write(output)
		if err != nil {
			fmt.Fprintln(&report, err)
		}
		return string(output), err == nil
	})
	if err != nil {
		fmt.Fprintln(&report, err)
	}
	if !verdict.Passed || verdict.Stalls != nil {
		fmt.Fprintf(&report, "witness of %s: %v\n", command[len(command)-1], verdict)
	}
	fmt.Print(report.String())
	if err != nil || !verdict.Passed {
		os.Exit(1)
	}
}
