package main

import (
	"testing"
	"testing/synctest"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
	"github.com/trotrt/trot/runtime/deploy"
)

// mockBoard keeps the last command.
type mockBoard struct{ motors hal.Command }

func (b *mockBoard) Sense(s *hal.State) error   { s.Quaternion[0] = 1; return nil }
func (b *mockBoard) Drive(c *hal.Command) error { b.motors = *c; return nil }
func (b *mockBoard) Close() error               { return nil }

func TestDriver(t *testing.T) {
	robot, _, err := deploy.LoadRobot("demo")
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) { // in virtual time
		err := haltest.Check(func() (haltest.Rig, error) {
			board := new(mockBoard)
			motors := func() hal.Command { return board.motors }
			return haltest.Rig{Robot: NewDriver(board, &robot), Description: &robot, Motors: motors}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
