package config

import (
	"fmt"

	"github.com/trotrt/trot/internal/runtime/backend"
)

// LoadFactoryRobot is LoadRobot for a robot that is to be reached over a network, as its maker ships it.
// A preset knows its protocol. A robot.yaml takes that of its `base`, or names one under `hardware`.
func LoadFactoryRobot(nameOrPath string) (*Robot, error) {
	file, err := openRobot(nameOrPath)
	if err != nil {
		return nil, err
	}
	file.asShipped = true
	r, err := readRobot(file)
	switch {
	case err != nil:
		return nil, err
	case r.Hardware.IsFactory():
		return r, nil
	case r.Hardware.Stated:
		return nil, fmt.Errorf("robot %s is not on a network: its `hardware` says that %s drives the motors",
			r.Source, r.Hardware.Driver)
	}
	return nil, fmt.Errorf("robot %s has no network protocol; use a factory robot's preset, such as go2, "+
		"or name the protocol under `hardware` in robot.yaml", r.Source)
}

// LoadRobotFor is LoadFactoryRobot if factory is set, and otherwise LoadRobot.
func LoadRobotFor(nameOrPath string, factory bool) (*Robot, error) {
	if factory {
		return LoadFactoryRobot(nameOrPath)
	}
	return LoadRobot(nameOrPath)
}

// readHardware comes before the files' own `safety`. A preset's `factory` section has the `hardware` and the `safety`
// of the robot as it is shipped. They do not hold for the same body behind a bridge.
func (r *Robot) readHardware(files robotFiles) {
	shipped := files.get("factory").Keys("hardware", "safety")
	section := files.get("hardware")
	if files[len(files)-1].asShipped && !section.Present() {
		section = shipped.Get("hardware")
	}
	r.Hardware = backend.Read(section, r.JointNames())
	if !section.Get("motors").Present() {
		r.Hardware.PlaceWheels(r.Joints)
	}
	if r.Hardware.IsFactory() {
		r.OverrideSafety(shipped.Get("safety"))
	}
}
