// Package netns runs a test on a network of its own, from which nothing can reach a real one. It has two hosts,
// each a Linux network namespace, and two virtual cables between them:
//
//	Near, where the test runs                    Far
//	cable0  192.168.123.99/24  ----------------  cable0  192.168.123.161/24
//	wifi0   10.77.0.1/24       ----------------  wifi0   10.77.0.2/24
//
// Both default routes lead through wifi0, as on a laptop that is plugged into a robot. Each host has its loopback.
// It needs the program ip, and either root or unprivileged user namespaces.
package netns

import (
	"os/exec"
	"testing"
)

// The interfaces, and their addresses.
const (
	Cable, NearAddress, FarAddress        = "cable0", "192.168.123.99", "192.168.123.161"
	WiFi, NearWiFiAddress, FarWiFiAddress = "wifi0", "10.77.0.1", "10.77.0.2"
)

// Hosts are the two ends of the cables.
type Hosts struct{ Near, Far Host }

// Host is one network namespace.
type Host struct {
	t     *testing.T
	calls chan func() // to the thread that lives there; nil for Near
}

// Do calls f on the host. The sockets that f opens and the programs that it starts stay there, whoever uses them
// later. Goroutines that it starts are on Near. f must not end the test.
func (h Host) Do(f func()) {
	if h.calls == nil {
		f()
		return
	}
	done := make(chan struct{})
	h.calls <- func() {
		defer close(done)
		f()
	}
	<-done
}

// Start starts a program on the host, and kills it at the end of the test if it still runs.
func (h Host) Start(cmd *exec.Cmd) {
	h.t.Helper()
	var err error
	h.Do(func() { err = cmd.Start() })
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_, _ = cmd.Process.Wait()
	})
}

// ipProgram looks in /sbin too, which a user's PATH may lack.
func ipProgram() string {
	if path, err := exec.LookPath("ip"); err == nil {
		return path
	}
	return "/sbin/ip"
}

// IP runs the program ip on the host, as in IP("link", "set", Cable, "down").
func (h Host) IP(args ...string) {
	h.t.Helper()
	var output []byte
	var err error
	h.Do(func() { output, err = exec.Command(ipProgram(), args...).CombinedOutput() })
	if err != nil {
		h.t.Fatalf("ip %q: %v\n%s", args, err, output)
	}
}
