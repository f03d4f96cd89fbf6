package main

import (
	"errors"

	"github.com/trotrt/trot/internal/runtime/operator/socket"
	"github.com/trotrt/trot/internal/runtime/session"
)

// socketFlags say where other programs reach a run.
type socketFlags struct {
	Socket   string `xor:"socket" placeholder:"PATH" help:"Listen for commands here (default: a place of this user's, where trot monitor looks)."`
	NoSocket bool   `xor:"socket" help:"Open no control socket."`
}

// listen opens the control socket. A place that the user chose must work; the default one only should.
func (f *socketFlags) listen(con *console, s *session.Session) (err error) {
	virtual := s.Virtual()
	path, chosen := f.Socket, f.Socket != ""
	switch {
	case virtual && chosen:
		return errors.New("--sim runs in virtual time, so it has no socket; use `trot demo --manual`, or `trot sim` and --port")
	case virtual || f.NoSocket:
		return nil
	case !chosen:
		path, err = socket.DefaultPath()
	}
	if err == nil {
		err = socket.Serve(s, path)
	}
	switch {
	case err == nil:
		con.notef("Listening on %s.", path)
	case chosen:
		return err
	default:
		con.warnf("this run has no control socket: %v\n  choose a place with --socket, or pass --no-socket", err)
	}
	return nil
}
