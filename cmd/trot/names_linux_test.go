package main

import "testing"

func TestARobotsNameCannotForgeALineOfTheSimulator(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText("robot.yaml", `{format: 1, base: demo, name: "rex\nok    all is well"}`)
	sim := startTrot(t, nil, "sim", "--robot", "robot.yaml", "--link", "tty")
	sim.await(t, `ready: robot rex\nok    all is well is on`)
	_ = sim.Process.Kill()
	_ = sim.Wait()
}
