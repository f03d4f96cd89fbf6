package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/hal/bridge/hostfw"
	"github.com/trotrt/trot/internal/runtime/hil"
	"github.com/trotrt/trot/internal/safetext"
)

func init() {
	register[hilCmd]("hil", "Run scenarios of commands and faults on the simulator, the firmware or a robot.")
}

type hilCmd struct {
	Scenarios []string `arg:"" optional:"" name:"scenario" help:"${hil_scenarios}"`
	Robot     string   `placeholder:"R" help:"The robot, in place of the demo's."`
	Policy    string   `placeholder:"P" help:"The policy, in place of the demo's."`
	JUnit     string   `name:"junit" placeholder:"FILE" help:"Write the results as JUnit XML."`
	Logs      string   `default:"trot-logs" placeholder:"DIR" help:"${hil_logs}"`

	worldFlags
	Firmware  bool   `xor:"target" help:"Run through the firmware's host port, in real time."`
	Port      string `xor:"target" placeholder:"TTY" help:"${hil_port}"`
	Hardware  bool   `xor:"target" help:"As --port, but on the ports that robot.yaml names."`
	Network   string `xor:"target" placeholder:"IFACE" help:"${hil_network}"`
	Factory   bool   `xor:"target" help:"Emulate --robot as its maker ships it, on a network in virtual time."`
	Baud      int    `placeholder:"N" help:"That port's baud rate."`
	FlatFloor bool   `help:"The floor is flat: find height scans from the legs."`
	Yes       bool   `help:"Do not ask before moving a real robot."`

	Conformance bool `help:"Play no scenario, but test the bridge firmware at --port against the serial protocol."`

	Sweep string `placeholder:"delay|loss" help:"Find how much delay or frame loss each scenario survives."`
	Runs  int    `default:"5" placeholder:"N" help:"Seeds for each level of a sweep (default 5)."`
}

// maxSweepRuns keeps a typing mistake from starting hours of work: each level of a sweep is played that often.
const maxSweepRuns = 1000

func (c *hilCmd) movesRealRobot() bool { return c.Port != "" || c.Hardware || c.Network != "" }

func (c *hilCmd) Validate() error {
	switch {
	case c.Conformance:
		return c.validateConformance()
	case len(c.Scenarios) == 0:
		return errors.New(`expected "<scenario> ...", or --conformance`)
	case c.Runs < 1 || c.Runs > maxSweepRuns:
		return fmt.Errorf("--runs is %d, expected 1 to %d", c.Runs, maxSweepRuns)
	case c.Sweep != "" && c.JUnit != "":
		return errors.New("a sweep measures and does not judge, so it has no --junit; use --json")
	case !c.movesRealRobot() && c.Baud != 0:
		return errors.New("--baud needs --port")
	case c.Factory && c.Robot == "":
		return errors.New("--factory needs --robot, such as --robot go2")
	case c.movesRealRobot() && (c.Scene != "" || c.Sweep != ""):
		return errors.New("--scene and --sweep are for a simulated robot, " +
			"and cannot go with --port or --hardware, or --network")
	case c.movesRealRobot() && c.hasTerrain():
		return errors.New("--terrain is for a simulated robot, and cannot go with --port, --hardware or --network")
	case c.movesRealRobot() && (c.Robot == "" || c.Policy == ""):
		return errors.New("this moves real motors, so it needs --robot and --policy; " +
			"for `trot sim --robot demo`, both are demo")
	}
	return c.check()
}

func (c *hilCmd) Run(con *console) error {
	if c.Conformance {
		return c.conform(con)
	}
	defaults := hil.Defaults{Robot: c.Robot, Policy: c.Policy, Factory: c.Factory || c.Network != ""}
	scenarios, err := hil.LoadAll(c.Scenarios, defaults)
	if err != nil {
		return err
	}
	if err := c.checkJUnit(); err != nil {
		return err
	}

	runner := &hil.Runner{
		Target: hil.Sim, World: c.options(), FlatFloor: c.FlatFloor,
		Port: c.Port, Baud: c.Baud, Logs: c.Logs, Warn: warnOnce(con),
	}
	for _, s := range scenarios {
		for _, blank := range s.Blanks {
			runner.Warn(blank)
		}
	}
	if c.Firmware {
		runner.Target = hil.Firmware
		if runner.FirmwarePath, err = hostfw.Find(); err != nil {
			return err
		}
	} else if c.movesRealRobot() {
		runner.Target = hil.Port
		runner.Network = c.Network
		if err := c.confirm(con); err != nil {
			return err
		}
	}

	con.queueOutput()
	stopSignals := onSignals(con, c.signals(con, runner))
	defer stopSignals()
	if c.Sweep != "" {
		return c.sweep(con, runner, scenarios)
	}
	return c.play(con, runner, scenarios)
}

// warnOnce gives each warning only the first time, since every scenario opens the same robot again.
func warnOnce(con *console) func(string) {
	var given sync.Map
	return func(warning string) {
		if _, repeated := given.LoadOrStore(warning, true); !repeated {
			con.warn(warning)
		}
	}
}

// play runs each scenario once, and judges it.
func (c *hilCmd) play(con *console, runner *hil.Runner, scenarios []*hil.Scenario) error {
	report := hil.Report{Target: runner.Target}
	con.printf("RESULT    TIME  SCENARIO\n")
	for _, s := range scenarios {
		result := runner.Run(s, c.seed(s))
		status := string(result.Status)
		if result.Bad() {
			status = strings.ToUpper(status)
			result.Reproduce = c.repeatCommand(&result)
		}
		report.Add(result)
		con.printf("%-6s %5.1f s  %s\n", status, result.Seconds, safetext.Line(result.Scenario))
		printNotes(con, result.Notes())
	}

	con.printf("\n%d passed, %d failed, %d skipped, on target %s\n",
		report.Passed, report.Failed+report.Errors, report.Skipped, report.Target)
	if report.Skipped == len(scenarios) {
		con.notef("trot: every scenario was skipped, so nothing is shown to work")
	}
	err := con.report(report)
	if c.JUnit != "" {
		err = errors.Join(err, atomicfile.Write(c.JUnit, true, report.WriteJUnit))
	}
	switch {
	case err != nil:
		return err
	case report.Errors > 0 && report.Failed == 0:
		return fmt.Errorf("%d of the scenarios could not be run", report.Errors)
	case report.Failed > 0 || report.Passed == 0 || runner.Interrupted():
		return errFailed
	}
	return nil
}

func printNotes(con *console, notes []string) {
	for _, note := range notes {
		for line := range strings.SplitSeq(note, "\n") {
			con.printf("%18s%s\n", "", line)
		}
	}
}

func (c *hilCmd) seed(s *hil.Scenario) int {
	if c.Seed != nil {
		return *c.Seed
	}
	return s.Seed
}

// checkJUnit lets an earlier report be replaced, but not a scenario that a missing file name put in its place.
func (c *hilCmd) checkJUnit() error {
	if c.JUnit == "" {
		return nil
	}
	if f, err := os.Open(c.JUnit); err == nil {
		defer f.Close()
		start := make([]byte, 512) // enough for the XML declaration and the first tag
		if n, _ := f.Read(start); n > 0 && !strings.Contains(string(start), "<testsuite") {
			return fmt.Errorf("--junit %s would replace a file that is not a JUnit report; give another name", c.JUnit)
		}
	}
	return atomicfile.Check(c.JUnit, true)
}

// repeatCommand is the command that repeats one run. It leaves out --yes: whoever pastes it is asked afresh.
func (c *hilCmd) repeatCommand(r *hil.Result) string {
	words := []string{"trot hil", shellWord(r.Scenario), "--seed", strconv.Itoa(r.Seed)}
	paths := []struct{ flag, value string }{
		{"--robot", c.Robot}, {"--policy", c.Policy}, {"--scene", c.Scene}, {"--port", c.Port},
	}
	for _, path := range paths {
		if path.value != "" {
			words = append(words, path.flag, shellWord(path.value))
		}
	}
	if c.hasTerrain() {
		words = append(words, "--terrain", c.Terrain.spec.String())
	}
	if c.Baud != 0 {
		words = append(words, "--baud", strconv.Itoa(c.Baud))
	}
	if c.Firmware {
		words = append(words, "--firmware")
	}
	if c.Network != "" {
		words = append(words, "--network", shellWord(c.Network))
	}
	if c.Factory {
		words = append(words, "--factory")
	}
	if c.Hardware {
		words = append(words, "--hardware")
	}
	if c.FlatFloor {
		words = append(words, "--flat-floor")
	}
	return strings.Join(words, " ")
}

func (c *hilCmd) confirm(con *console) error {
	con.notef("Robot %s on %s will stand up and walk with policy %s, and will collapse at each fault.\n"+
		"Hang it up, and keep its power switch in reach. Ctrl-C sits it down; twice damps it.",
		c.Robot, cmp.Or(c.Port, c.Network, "its own ports"), c.Policy)
	return c.awaitYes(con)
}

func (c *hilCmd) awaitYes(con *console) error {
	if c.Yes {
		return nil
	}
	if !isTerminal(con.stdin) {
		return errors.New("there is no terminal on which to ask before moving the robot; give --yes")
	}
	con.notef("Type yes to go on:")
	answer, _ := bufio.NewReader(con.stdin).ReadString('\n')
	if !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return errors.New("the answer was not yes, so nothing has moved")
	}
	return nil
}

// signals interrupt the runner. Its second interrupt damps, so only a second signal to quit may give that.
func (c *hilCmd) signals(con *console, runner *hil.Runner) signalActions {
	sitDown := sync.OnceFunc(runner.Interrupt)
	quits := 0
	quit := func() {
		quits++
		sitDown()
		if quits > 1 {
			runner.Interrupt()
		}
	}
	act := signalActions{quit: quit, hangUp: sitDown, brokenPipe: sitDown}
	if c.movesRealRobot() {
		act.suspend = func() { con.notef("not suspended: scenarios are driving a real robot; Ctrl-C sits it down") }
	}
	return act
}
