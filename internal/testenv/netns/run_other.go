//go:build !linux

package netns

import "testing"

// Run skips the test, since only Linux has network namespaces.
func Run(t *testing.T, _ func(Hosts)) { t.Skip("needs Linux's network namespaces") }

// RunWitnessed skips it too.
func RunWitnessed(t *testing.T, body func(Hosts)) { Run(t, body) }
