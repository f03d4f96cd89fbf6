//go:build linux

package main

import (
	"os"

	"golang.org/x/term"

	"github.com/trotrt/trot/internal/runtime/operator/monitor"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
)

func init() {
	register[monitorCmd]("monitor", "Watch and command a running robot, from another terminal.")
}

type monitorCmd struct {
	Socket string `placeholder:"PATH" help:"The runtime's control socket (default: this user's, then the service's)."`
}

func (c *monitorCmd) Run(con *console) error {
	if !con.json && isTerminal(con.stdin) && isTerminal(con.stdout) {
		return monitor.Run(c.Socket, con.stdin, con.stdout)
	}
	client, err := socket.Dial(c.Socket)
	if err != nil {
		return err
	}
	defer client.Close()
	status, err := client.Status()
	if err != nil {
		return err
	}
	con.printf("%s", monitor.Snapshot(status))
	if !con.json {
		con.notef("This is one snapshot, as there is no terminal; over SSH, use `ssh -t`.")
	}
	return con.report(status)
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
