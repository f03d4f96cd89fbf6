package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge/conformance"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/safetext"
)

func (c *hilCmd) validateConformance() error {
	playing := len(c.Scenarios) > 0 || c.Policy != "" || c.Sweep != "" || c.FlatFloor
	switch {
	case playing || c.Scene != "" || c.hasTerrain() || c.Seed != nil:
		return errors.New("--conformance plays no scenario; it takes only --port, --robot, --baud, --junit and --yes")
	case c.Port == "" && !c.Hardware:
		return errors.New("--conformance needs the bridge's --port, or --hardware for the one that robot.yaml names")
	}
	return nil
}

// conform tests a bridge's firmware against the protocol.
func (c *hilCmd) conform(con *console) error {
	name := cmp.Or(c.Robot, "demo")
	robot, err := loadRobot(con, name)
	if err != nil {
		return err
	}
	if err := errors.Join(session.CheckWired(robot), c.checkJUnit()); err != nil {
		return err
	}
	where := backend.Options{Port: c.Port, Baud: c.Baud, Warn: con.warn}
	config, dial, err := robot.Hardware.BridgeLink(&robot.Description, robot.Source, where)
	if err != nil {
		return err
	}

	con.notef("The device on %s will be configured as robot %s, armed, and sent commands that it must refuse.\n"+
		"A sound device only damps its motors or lets them go. A faulty one could jerk them.\n"+
		"Cut the motors' power, or hang the robot up in its rest pose with its power switch in reach.",
		cmp.Or(c.Port, "its port"), name)
	if err := c.awaitYes(con); err != nil {
		return err
	}
	conn, err := dial()
	if err != nil {
		return err
	}
	defer conn.Close()

	con.queueOutput()
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	stopSignals := onSignals(con, signalActions{
		quit: interrupt, hangUp: interrupt, brokenPipe: interrupt,
		suspend: func() { con.notef("not suspended: the device is being tested; Ctrl-C ends that") },
	})
	defer stopSignals()
	restorePriority := realtime.ActAsDevice()
	defer restorePriority()
	report, err := conformance.Run(ctx, conformance.Options{
		Conn: conn, Clock: clock.Real{}, Config: config, Each: checkPrinter(con),
	})
	if err != nil && c.Robot == "" {
		return fmt.Errorf("%w\n  with no --robot, the device is told of the demo robot", err)
	}
	if err != nil {
		return err
	}
	return c.reportConformance(con, report)
}

// checkPrinter gives a reason once for a run of checks that share it.
func checkPrinter(con *console) func(conformance.Result) {
	const row = "%-6s  %-31s %s\n"
	var last conformance.Result
	return func(r conformance.Result) {
		if last.Name == "" {
			con.printf(row, "RESULT", "CHECK", "SECTION OF docs/protocol.md")
		}
		status := string(r.Status)
		if r.Status == conformance.Failed {
			status = strings.ToUpper(status)
		}
		con.printf(row, status, r.Name, r.Section)
		if r.Reason != "" && (r.Status != conformance.Skipped || r.Reason != last.Reason) {
			con.printf("%10s%s\n", "", safetext.Line(r.Reason))
		}
		last = r
	}
}

func (c *hilCmd) reportConformance(con *console, report *conformance.Report) error {
	con.printf("\n%d passed, %d failed, %d warned of, %d not judged, on the device %q\n",
		report.Passed, report.Failed, report.Warned, report.Skipped, report.Device)
	if report.Warned > 0 {
		con.printf("A warning is for a rule that the protocol's first text left open.\n")
	}
	con.printf("This test can never judge:\n  %s\n", strings.Join(report.Unseen, "\n  "))
	switch report.Left {
	case conformance.Unknown:
		con.notef("trot: the device did not say that it is disarmed; cut the motors' power")
	case conformance.Damping, conformance.Limp:
		con.printf("The device is left disarmed and %s.\n", report.Left)
	}
	if report.OK() && !report.Armed {
		con.warnf("the device was never armed, so its arming, watchdog and limits are not shown to work\n" +
			"  hang the robot up, power its motors, close its stop circuit, and run this again")
	}

	err := con.report(report)
	if c.JUnit != "" {
		err = errors.Join(err, atomicfile.Write(c.JUnit, true, report.WriteJUnit))
	}
	if err == nil && !report.OK() {
		return errFailed
	}
	return err
}
