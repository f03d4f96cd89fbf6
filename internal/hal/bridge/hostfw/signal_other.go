//go:build !linux

package hostfw

import (
	"errors"
	"os"
	"os/exec"
)

func tieToParent(*exec.Cmd) error { return errors.New("the host firmware needs Linux") }

func stopSignal(bool) os.Signal { return nil }
