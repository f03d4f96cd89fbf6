// Command trot runs reinforcement-learning locomotion policies on quadrupeds.
//
// Each subcommand has a file of its name, with a struct of flags and a Run method. Run only checks the flags, wires
// packages together and prints. The file registers the subcommand, commands.go gives it its place in `trot --help`,
// and long_help.go holds the texts that are too long for a struct tag.
//
// All output goes through a console, which knows about --json and defuses text from users' files. Run returns errFailed
// for a fault or a failed check that it has reported, which is exit status 1. Any other error is bad usage or input,
// which is printed for it, and is exit status 2.
//
// The files named drive*.go are what run, demo and jog share: they open a session, attach its operators and its log,
// and show its events and its result. While a robot is driven, no output and no signal may stop the process.
// console_queue.go and signals.go see to that.
package main
