package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/operator/ros2"
	"github.com/trotrt/trot/internal/runtime/session"
)

// rosFlags say how a run joins ROS 2.
type rosFlags struct {
	ROS            string         `name:"ros" placeholder:"IFACE" help:"Join ROS 2 on this network interface; lo is this machine alone."`
	ROSNamespace   string         `name:"ros-namespace" placeholder:"NS" help:"The namespace of the node and its topics."`
	ROSDomain      *int           `name:"ros-domain" placeholder:"N" help:"The ROS domain (default: ROS_DOMAIN_ID, or 0)."`
	ROSTimeout     *time.Duration `name:"ros-timeout" placeholder:"D" help:"How long a cmd_vel stands (default: 500ms)."`
	ROSAllowArming bool           `name:"ros-allow-arming" help:"Let anyone on that network stand the robot, walk it and clear its faults."`
}

// Below the first, one late message would halt the robot. Beyond the second, a timeout protects nothing.
const minROSTimeout, maxROSTimeout = 20 * time.Millisecond, time.Minute

// checkROS finds what is wrong before any port is opened.
func (f *rosFlags) checkROS() error {
	if f.ROS != "" {
		_, err := f.rosOptions()
		return err
	}
	if *f != (rosFlags{}) {
		return errors.New("the --ros-* flags need --ros, with a network interface")
	}
	return nil
}

func (f *rosFlags) rosOptions() (o ros2.Options, err error) {
	network := dds.Interface{Name: f.ROS}
	o = ros2.Options{Transport: network, Timeout: operator.Deadman, AllowArming: f.ROSAllowArming}
	if f.ROSTimeout != nil {
		o.Timeout = *f.ROSTimeout
	}
	if o.Timeout < minROSTimeout || o.Timeout > maxROSTimeout {
		return o, fmt.Errorf("--ros-timeout is %v, expected %v to %v", o.Timeout, minROSTimeout, maxROSTimeout)
	}
	o.Namespace, err = ros2.ParseNamespace(f.ROSNamespace)
	if err != nil {
		return o, fmt.Errorf("--ros-namespace: %w", err)
	}
	o.Domain, err = f.rosDomain()
	if err != nil {
		return o, err
	}
	if _, err := network.Address(); err != nil {
		return o, fmt.Errorf("--ros: %w", err)
	}
	return o, nil
}

func (f *rosFlags) rosDomain() (int, error) {
	from, text := "ROS_DOMAIN_ID", os.Getenv("ROS_DOMAIN_ID")
	if f.ROSDomain != nil {
		from, text = "--ros-domain", strconv.Itoa(*f.ROSDomain)
	}
	if text == "" {
		return 0, nil
	}
	domain, err := strconv.Atoi(text)
	if err != nil || domain < 0 || domain > dds.MaxDomain {
		return 0, fmt.Errorf("%s is %q, expected a number from 0 to %d", from, text, dds.MaxDomain)
	}
	return domain, nil
}

func (f *rosFlags) joinROS(con *console, s *session.Session) error {
	if f.ROS == "" {
		return nil
	}
	if s.Virtual() {
		return errors.New(
			"--sim runs in virtual time, so it cannot join ROS; use `trot demo`, or `trot sim` and --port")
	}
	o, err := f.rosOptions()
	if err != nil {
		return err
	}
	if err := ros2.Attach(s, o); err != nil {
		return fmt.Errorf("--ros: %w", err)
	}
	con.notef("Joined ROS 2 as %s, in domain %d on %s.", o.Namespace.Node(), o.Domain, f.ROS)
	for _, term := range s.Loop.Controller.Externals() {
		con.notef("The external term %q takes %d values from %s.",
			term.Name, term.Size, o.Namespace.ExternalTopic(term.Name))
	}
	local := os.Getenv("ROS_LOCALHOST_ONLY") == "1" || os.Getenv("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
	if local && f.ROS != "lo" {
		con.warnf("the environment keeps ROS to this machine, but Trot listens on %s; "+
			"to meet such nodes, pass --ros lo", f.ROS)
	}
	return nil
}
