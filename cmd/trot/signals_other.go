//go:build !unix

package main

// There is no job control here.

func ignoreTerminalStops() {}

func onSuspend(func()) (stop func()) { return func() {} }

func suspendJob() {}

func stopProcess() {}
