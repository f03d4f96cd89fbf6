//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate"
	"github.com/trotrt/trot/internal/runtime/bringup/doctor"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
)

func init() {
	register[doctorCmd]("doctor", "Check this computer and the robot's wiring. Nothing moves.")
}

// wiredRobot is how doctor and calibrate are told of a robot.
type wiredRobot struct {
	Robot string `placeholder:"R" help:"A robot.yaml, or for doctor a preset's name. Required, except with --scan."`

	linkFlags `set:"baud_of=A bridge's"`
}

func (w *wiredRobot) load() (*config.Robot, error) {
	if w.Robot == "" {
		return nil, errors.New("missing flags: --robot=R; see `trot --help`")
	}
	robot, err := config.LoadRobotFor(w.Robot, w.Network != "")
	if err == nil && !robot.OrderKnown {
		err = fmt.Errorf("%s does not say how the robot is wired; "+
			"`trot doctor --scan --robot` prints a robot.yaml for it", robot.Source)
	}
	return robot, err
}

type doctorCmd struct {
	Policy string `arg:"" optional:"" help:"A policy folder, to check as a run would (default: none, at 50 Hz)."`
	wiredRobot
	Scan  bool     `help:"Find what is on each port and CAN interface, or on --port A,B, and print it as YAML."`
	Probe []string `placeholder:"NAME" help:"With --scan, also try protocols that switch motors off, such as m8010."`
}

type doctorResult struct {
	OK     bool           `json:"ok"`
	Robot  string         `json:"robot"`
	Checks []doctor.Check `json:"checks"`
}

func (c *doctorCmd) Run(con *console) error {
	if c.Scan {
		return c.scan(con)
	}
	if c.Probe != nil {
		return errors.New("--probe needs --scan")
	}
	robot, err := c.load()
	if err != nil {
		return err
	}

	options := c.hardwareOptions()
	options.Period = robot.Hardware.IdlePeriod()
	blanks := robot.Blanks
	var policies []*policy.Policy
	if c.Policy != "" {
		p, policyBlanks, err := config.LoadPolicyWithBlanks(c.Policy)
		if err != nil {
			return err
		}
		options.Period = p.Period()
		policies = append(policies, p)
		blanks = slices.Concat(blanks, policyBlanks)
	}

	checks := doctor.Examine(os.DirFS("/"), robot, options, doctorUser(con), policies...)
	result := doctorResult{Robot: robot.Source, Checks: append(doctor.Blanks(blanks), checks...)}
	result.OK = !slices.ContainsFunc(result.Checks, func(c doctor.Check) bool { return c.Level == preflight.Failure })
	printChecks(con, robot, result.Checks)
	return con.conclude(result, result.OK)
}

func printChecks(con *console, robot *config.Robot, checks []doctor.Check) {
	labels := map[preflight.Level]string{preflight.OK: "ok", preflight.Warning: "warn", preflight.Failure: "FAIL"}
	counts := map[preflight.Level]int{}
	for _, check := range checks {
		counts[check.Level]++
		con.printf("%-5s %s\n", labels[check.Level], check.Message)
		if check.Fix != "" {
			con.printf("      fix: %s\n", strings.ReplaceAll(check.Fix, "\n", "\n           "))
		}
	}

	remark := "Swapped legs and a reversed IMU pass these checks: only `trot calibrate` finds them."
	if robot.Hardware.IsFactory() {
		remark = "No command that could move the robot was sent."
	}
	if !slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Check == "motor" }) {
		remark = "The motors and the IMU could not be checked yet."
	}
	con.printf("\n%d ok, %d warned, %d failed. %s\n",
		counts[preflight.OK], counts[preflight.Warning], counts[preflight.Failure], remark)
}

// doctorUser is nil for a script, which must not be kept waiting.
func doctorUser(con *console) doctor.User {
	if con.json || !isTerminal(con.stdin) || !isTerminal(con.stderr) {
		return nil
	}
	return &terminalUser{con: con}
}

// terminalUser leaves standard input alone until there is a question.
type terminalUser struct {
	con      *console
	terminal *calibrate.Terminal
}

func (u *terminalUser) Say(text string) { u.con.note(text) }

func (u *terminalUser) Declines() bool {
	if u.terminal == nil {
		u.terminal = calibrate.NewTerminal(context.Background(), u.con.stdin, u.Say)
	}
	_, answered, err := u.terminal.Answer()
	return answered || err != nil
}
