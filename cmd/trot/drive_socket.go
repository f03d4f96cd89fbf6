package main

import (
	"errors"

	"github.com/trotrt/trot/internal/runtime/operator/socket"
	"github.com/trotrt/trot/internal/runtime/session"
)

// socketFlags say where other programs reach a run.
type socketFlags struct {
	Socket   string `xor:"socket" placeholder:"PATH" help:"${socket}"`
	NoSocket bool   `xor:"socket" help:"Open no control socket."`
}

// listen opens the control socket. A place that the user chose must work; the default one only should.
func (f *socketFlags) listen(con *console, s *session.Session) error {
	chosen := f.Socket != ""
	switch {
	case s.Virtual() && chosen:
		return errors.New("--sim runs in virtual time, so it has no socket; " +
			"use `trot demo --manual`, or `trot sim` and --port")
	case s.Virtual() || f.NoSocket:
	case chosen:
		if err := socket.Serve(s, f.Socket); err != nil {
			return err
		}
		con.notef("Listening on %s.", f.Socket)
	default:
		listenByDefault(con, s)
	}
	return nil
}

func listenByDefault(con *console, s *session.Session) {
	path, beside, err := socket.ServeByDefault(s)
	if err != nil {
		con.warnf("this run has no control socket: %v\n  choose a place with --socket, or pass --no-socket", err)
		s.NoteNoSocket()
		return
	}
	if beside {
		con.warnf("another run has the usual socket, so a stop that is sent there will not reach this one")
	}
	con.notef("Listening on %s.", path)
}
