package main

import (
	"errors"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/runtime/session"
)

// gamepadFlags say which gamepad commands the robot.
type gamepadFlags struct {
	Gamepad gamepadDevice `placeholder:"DEVICE|auto" help:"${gamepad}"`
}

type gamepadDevice string

// Decode takes the next word only if it can mean a gamepad, since a policy's path may follow the bare flag.
func (d *gamepadDevice) Decode(ctx *kong.DecodeContext) error {
	*d = gamepad.Auto
	next := ctx.Scan.Peek()
	word, _ := next.Value.(string)
	afterEquals := next.Type == kong.FlagValueToken
	if afterEquals || word == gamepad.Auto || strings.HasPrefix(word, "/dev/") {
		ctx.Scan.Pop()
		if word != "" {
			*d = gamepadDevice(word)
		}
	}
	return nil
}

func (f *gamepadFlags) followGamepad(con *console, s *session.Session) error {
	if f.Gamepad == "" {
		return nil
	}
	if _, virtual := s.Clock.(*clock.Virtual); virtual {
		return errors.New("--gamepad needs real time, and --sim runs faster; " +
			"use `trot demo --manual`, or `trot sim` with --port")
	}
	return s.FollowGamepad(string(f.Gamepad), con.note)
}
