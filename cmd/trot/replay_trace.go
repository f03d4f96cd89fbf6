package main

import "fmt"

func (c *replayCmd) replayTrace(_ *console, path string) error {
	return fmt.Errorf("%s: this version cannot check a trace", path)
}
