//go:build !linux

package watcher

import (
	"errors"
	"time"
)

// Watcher exists only on Linux.
type Watcher struct{}

// Start fails.
func Start() (*Watcher, error) { return nil, errors.New("that needs Linux") }

// Entrust does nothing.
func (*Watcher) Entrust(Will) {}

// Reassure does nothing.
func (*Watcher) Reassure(time.Duration) error { return nil }

// Dismiss does nothing.
func (*Watcher) Dismiss() {}
