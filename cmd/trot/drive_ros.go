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
	ROS            string         `name:"ros" placeholder:"IFACE" help:"${ros}"`
	ROSNamespace   string         `name:"ros-namespace" placeholder:"NS" help:"${ros_namespace}"`
	ROSDomain      *int           `name:"ros-domain" placeholder:"N" help:"${ros_domain}"`
	ROSTimeout     *time.Duration `name:"ros-timeout" placeholder:"D" help:"${ros_timeout}"`
	ROSAllowArming bool           `name:"ros-allow-arming" help:"${ros_allow_arming}"`
}

const (
	minROSTimeout = 20 * time.Millisecond // below this, one late message would halt the robot
	maxROSTimeout = time.Minute           // beyond this, a timeout protects nothing
)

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

func (f *rosFlags) rosOptions() (options ros2.Options, err error) {
	network := dds.Interface{Name: f.ROS}
	options = ros2.Options{Transport: network, Timeout: operator.Deadman, AllowArming: f.ROSAllowArming}
	if f.ROSTimeout != nil {
		options.Timeout = *f.ROSTimeout
	}
	if options.Timeout < minROSTimeout || options.Timeout > maxROSTimeout {
		return options, fmt.Errorf("--ros-timeout is %v, expected %v to %v",
			options.Timeout, minROSTimeout, maxROSTimeout)
	}
	options.Namespace, err = ros2.ParseNamespace(f.ROSNamespace)
	if err != nil {
		return options, fmt.Errorf("--ros-namespace: %w", err)
	}
	options.Domain, err = f.rosDomain()
	if err != nil {
		return options, err
	}
	if _, err := network.Address(); err != nil {
		return options, fmt.Errorf("--ros: %w", err)
	}
	return options, nil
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
	options, err := f.rosOptions()
	if err != nil {
		return err
	}
	if err := ros2.Attach(s, options); err != nil {
		return fmt.Errorf("--ros: %w", err)
	}
	con.notef("Joined ROS 2 as %s, in domain %d on %s.", options.Namespace.Node(), options.Domain, f.ROS)
	for _, term := range s.Loop.Controller.Externals() {
		con.notef("The external term %q takes %d values from %s.",
			term.Name, term.Size, options.Namespace.ExternalTopic(term.Name))
	}

	local := os.Getenv("ROS_LOCALHOST_ONLY") == "1" || os.Getenv("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
	if local && f.ROS != "lo" {
		con.warnf("the environment keeps ROS to this machine, but Trot listens on %s; "+
			"to meet such nodes, pass --ros lo", f.ROS)
	}
	return nil
}
