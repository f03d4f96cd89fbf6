package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"
)

// Exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // a fault or a failed check
	exitUsage  = 2 // bad usage or input
)

// errFailed is what a command returns once it has reported a fault or a failed check.
// Any other error is bad usage or input.
var errFailed = errors.New("failed")

type globalFlags struct {
	JSON bool `help:"Print one JSON object on standard output."`
}

func main() {
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func newParser(global *globalFlags, options ...kong.Option) *kong.Kong {
	options = append(options, kong.Name("trot"),
		kong.Description("Run a locomotion policy on a quadruped. New here? Try `trot demo`."),
		kong.WithHyphenPrefixedParameters(true), // --command -0.5,0,0
		kong.PostBuild(fillInLongHelp),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	options = append(options, commandsByTask()...)
	return kong.Must(global, options...)
}

func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	// kong ends the process once it has printed help. A panic with this value returns from execute instead.
	type helpPrinted struct{}
	con := &console{stdin: stdin, stdout: stdout, stderr: stderr}
	defer con.close()
	defer func() {
		if r := recover(); r != nil && r != (helpPrinted{}) {
			con.fail(fmt.Errorf("internal error: %v; please report it with the command that you ran", r))
			status = exitFailed
		}
	}()

	if len(args) == 0 {
		args = []string{"--help"}
	}
	var global globalFlags
	parser := newParser(&global, kong.Writers(stdout, stderr), kong.Exit(func(int) { panic(helpPrinted{}) }))
	ctx, err := parser.Parse(args)
	if err != nil {
		con.json = slices.Contains(args, "--json")
		con.fail(fmt.Errorf("%w; see `trot --help`", err))
		return exitUsage
	}

	con.json = global.JSON
	err = ctx.Run(con)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFailed):
		return exitFailed
	default:
		con.fail(err)
		return exitUsage
	}
}
