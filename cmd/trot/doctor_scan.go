//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/runtime/bringup/scan"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/spawn"
)

type scanResult struct {
	// OK says that something answered, and that every port could be scanned.
	OK      bool           `json:"ok"`
	Ports   []scan.Finding `json:"ports"`
	LeftOut []scan.Risk    `json:"left_out"`
	// YAML is the `hardware` section, or for a URDF a whole robot.yaml.
	YAML string `json:"yaml"`
}

// scan prints YAML alone, with its findings as comments, so that the output can be saved as it is.
func (c *doctorCmd) scan(con *console) error {
	if c.Policy != "" || c.Baud != 0 || c.Network != "" {
		return errors.New("--scan takes no policy, --baud or --network; name ports and CAN interfaces with --port")
	}
	scanner, err := scan.NewScanner(c.Probe)
	if err != nil {
		return fmt.Errorf("--probe: %w", err)
	}
	header, joints, err := c.scannedRobot(con)
	if err != nil {
		return err
	}
	ports, err := c.portsToScan()
	if err != nil {
		return err
	}

	con.notef("Scanning %d port(s). One with nothing on it takes about 15 s.", len(ports))
	result := scanResult{Ports: scanAll(scanner, ports), LeftOut: scanner.LeftOut()}
	for _, f := range result.Ports {
		con.printf("# %s\n", &f)
	}
	if len(result.LeftOut) > 0 {
		con.printf("# These cannot be probed harmlessly. To try one, lay the robot down and name it with --probe:\n")
	}
	for _, r := range result.LeftOut {
		con.printf("#   %s: %s\n", r.Name, r.Reason)
	}

	if section := scan.Section(result.Ports, joints); section != "" {
		result.YAML = header + section
		con.printf("%s", result.YAML)
	} else {
		con.notef("Nothing answered. Check the motors' power and the cables.")
	}
	unscanned := func(f scan.Finding) bool { return f.Error != "" }
	result.OK = result.YAML != "" && !slices.ContainsFunc(result.Ports, unscanned)
	return con.conclude(result, result.OK)
}

// scannedRobot gives the joints of --robot, and for a URDF the start of a robot.yaml.
func (c *doctorCmd) scannedRobot(con *console) (header string, joints []string, _ error) {
	if c.Robot == "" {
		return "", nil, nil
	}
	robot, err := loadRobot(con, c.Robot)
	if err != nil {
		return "", nil, err
	}
	if config.IsURDF(robot.Source) {
		header = scan.Header(robot.Source, robot.JointNames())
	}
	return header, robot.JointNames(), nil
}

func (c *doctorCmd) portsToScan() ([]scan.Port, error) {
	if c.Port != "" {
		return scan.NamedPorts(os.DirFS("/"), strings.Split(c.Port, ","))
	}
	if ports := scan.FindPorts(os.DirFS("/")); ports != nil {
		return ports, nil
	}
	return nil, errors.New("this computer has no USB serial adapter and no CAN interface; " +
		"plug them in, or name a port such as /dev/ttyAMA0 with --port")
}

func scanAll(scanner *scan.Scanner, ports []scan.Port) []scan.Finding {
	findings := make([]scan.Finding, len(ports))
	helpers := spawn.Watch()
	defer helpers.Stop()
	var scans []<-chan struct{}
	for i, p := range ports {
		scans = append(scans, spawn.Go(func() { findings[i] = scanner.Scan(p) }))
	}
	for _, done := range scans {
		<-done
	}
	helpers.Rethrow()
	return findings
}
