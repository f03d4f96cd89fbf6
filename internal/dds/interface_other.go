//go:build !linux

package dds

import "errors"

// Open implements Transport.
func (Interface) Open(*Participant, int) (Link, error) {
	return Link{}, errors.New("DDS on a network interface needs Linux")
}
