package main

import "github.com/alecthomas/kong"

// tasks group the subcommands in `trot --help`, in the order in which a new user meets them.
var tasks = []struct {
	title    string
	commands []string
}{
	{"Try it:", []string{"demo"}},
	{"Prepare a policy:", []string{"import", "check", "evaluate"}},
	{"Set up a robot:", []string{"doctor", "calibrate", "jog"}},
	{"Walk:", []string{"run", "monitor"}},
	{"Look into a run:", []string{"report", "diagnose", "replay"}},
	{"Test with a simulated robot:", []string{"sim", "hil"}},
	{"Examine an ONNX file:", []string{"inspect", "infer", "bench"}},
	{"Trot itself:", []string{"version", "completion"}},
}

// A subcommand is a struct of flags with a method Run(*console) error.
type subcommand struct {
	help     string
	newFlags func() any
}

// subcommands holds them by name. Each one's file adds to it, so that a platform has just those that build on it.
var subcommands = map[string]subcommand{}

// register adds a subcommand, which must also be listed in tasks.
func register[Flags any](name, help string) {
	subcommands[name] = subcommand{help: help, newFlags: func() any { return new(Flags) }}
}

// commandsByTask declares this platform's subcommands to kong.
func commandsByTask() []kong.Option {
	var options []kong.Option
	for _, task := range tasks {
		for _, name := range task.commands {
			if c, built := subcommands[name]; built {
				options = append(options, kong.DynamicCommand(name, c.help, task.title, c.newFlags()))
			}
		}
	}
	return options
}
