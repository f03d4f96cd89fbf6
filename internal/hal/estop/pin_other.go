//go:build !linux

package estop

import "errors"

func openPin(string) (pin, bool, error) { return nil, false, errors.New("a GPIO pin needs Linux") }
