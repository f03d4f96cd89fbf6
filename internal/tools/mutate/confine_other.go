//go:build !linux

package main

import (
	"errors"
	"time"
)

func confine(int, time.Duration) error {
	return errors.New("a mutant's CPU time can be limited only on Linux")
}
