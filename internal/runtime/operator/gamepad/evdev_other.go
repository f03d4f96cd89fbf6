//go:build !linux

package gamepad

import "errors"

// Open needs Linux.
func Open(string) (Device, error) { return nil, errors.New("gamepads need Linux") }
