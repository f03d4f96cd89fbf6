package main

import (
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/session"
)

// linkFlags say where a real robot is. A command can adapt their help by setting the variables in it.
type linkFlags struct {
	Port string `xor:"where" placeholder:"TTY" help:"The robot's serial port, unless robot.yaml names its ports."`
	Baud int    `placeholder:"N" help:"${baud_of=That port's} baud rate (default 921600)."`

	Network string `xor:"where" placeholder:"IFACE" help:"The network interface that a factory robot is on${such_as=}."`
}

func (f *linkFlags) hardwareOptions() hardware.Options {
	return hardware.Options{Port: f.Port, Baud: f.Baud, Network: f.Network}
}

// connect leads to the real robot. With handBack, a factory robot's own controller is started again at the end.
func (f *linkFlags) connect(handBack bool) session.Connector {
	options := f.hardwareOptions()
	options.HandBack = handBack
	return session.OnHardware(options)
}
