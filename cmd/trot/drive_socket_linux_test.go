package main

import (
	"bytes"
	"os"
	"testing"
)

func TestARunWithNoSocketSaysSoOnItsStatusLine(t *testing.T) {
	t.Setenv("TROT_SOCKET", os.DevNull)
	var terminal *os.File
	demo := startTrot(t, &terminal, "demo", "--manual", "--no-log")
	defer terminal.Close()
	demo.await(t, "this run has no control socket")
	// The status line has no newline, so the scanner would not return it.
	for seen := []byte{}; !bytes.Contains(seen, []byte("NO SOCKET")); {
		more := make([]byte, 256)
		n, err := terminal.Read(more)
		if err != nil {
			t.Fatalf("%v after %q", err, seen)
		}
		seen = append(seen, more[:n]...)
	}
	_ = demo.Process.Kill()
	_ = demo.Wait()
}
