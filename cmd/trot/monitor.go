//go:build linux

package main

import (
	"errors"

	"github.com/trotrt/trot/internal/runtime/operator/monitor"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
)

func init() {
	register[monitorCmd]("monitor", "Watch and command a running robot, from another terminal.")
}

type monitorCmd struct {
	Socket string `placeholder:"PATH" help:"The runtime's control socket (default: that of the only run found)."`
}

func (c *monitorCmd) Run(con *console) error {
	if !con.json && isTerminal(con.stdin) && isTerminal(con.stdout) {
		// The monitor waits for a run that has not started. Among several runs, though, the user must choose.
		if c.Socket == "" {
			if _, err := socket.Find(); errors.Is(err, socket.ErrSeveral) {
				return err
			}
		}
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
