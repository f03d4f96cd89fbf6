package hil

import "testing"

func TestAScenarioWithFlawsDoesNotMoveARealRobot(t *testing.T) {
	s := parse(t, "format: 1\nduration_s: 1\nsimulated_flaws: {gain: 0.5}\nexpect: [{fell: false}]")
	runner := &Runner{Target: Port, Port: t.TempDir() + "/absent"}
	expectResult(t, runner.Run(s, 1), Skipped, "needs a simulated one")
}
