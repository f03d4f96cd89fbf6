package netns

import (
	"net"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/witness"
)

// Run starts the test binary again, for this test alone, in a new namespace, and calls body there. So every
// goroutine of body is on Near. What the test does before it calls Run happens in both processes.
func Run(t *testing.T, body func(Hosts)) {
	t.Helper()
	if testenv.IsAlone(t) {
		body(connect(t))
		return
	}
	outcome, err := testenv.RunAlone(t, newNamespace(t))
	if err != nil {
		testenv.Missing(t, "the right to make a network namespace ("+err.Error()+")")
	}
	outcome.Report(t, "in its network namespace")
}

// RunWitnessed is Run for a test that drives a robot in real time. It takes the place of witness.Supervise.
func RunWitnessed(t *testing.T, body func(Hosts)) {
	t.Helper()
	if !witness.SuperviseWith(t, newNamespace(t)) {
		body(connect(t))
	}
}

func newNamespace(t *testing.T) syscall.SysProcAttr {
	t.Helper()
	testenv.Tool(t, ipProgram())
	attr := syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Getuid() != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	return attr
}

func connect(t *testing.T) Hosts {
	t.Helper()
	// A new namespace has no address at all, so this cannot be the machine's own.
	if addresses, err := net.InterfaceAddrs(); err != nil || len(addresses) > 0 {
		t.Fatalf("the test is not in a new namespace: %v, %v", addresses, err)
	}
	hosts := Hosts{Near: Host{t: t}, Far: Host{t: t, calls: make(chan func())}}
	go func() {
		runtime.LockOSThread() // and never unlocked, so that no other goroutine gets this thread
		for call := range hosts.Far.calls {
			call()
		}
	}()
	t.Cleanup(func() { close(hosts.Far.calls) })

	var thread int
	var err error
	hosts.Far.Do(func() {
		thread = syscall.Gettid()
		err = syscall.Unshare(syscall.CLONE_NEWNET)
	})
	if err != nil {
		t.Fatalf("making the second namespace: %v", err)
	}

	for _, name := range []string{WiFi, Cable} {
		hosts.Near.IP("link", "add", name, "type", "veth", "peer", "name", name, "netns", strconv.Itoa(thread))
	}
	hosts.Near.configure(NearAddress, NearWiFiAddress, FarWiFiAddress)
	hosts.Far.configure(FarAddress, FarWiFiAddress, NearWiFiAddress)
	hosts.Near.awaitCarrier()
	hosts.Far.awaitCarrier()
	return hosts
}

func (h Host) configure(cable, wifi, gateway string) {
	h.t.Helper()
	h.IP("address", "add", cable+"/24", "dev", Cable)
	h.IP("address", "add", wifi+"/24", "dev", WiFi)
	for _, name := range []string{"lo", Cable, WiFi} {
		h.IP("link", "set", name, "up")
	}
	h.IP("route", "add", "default", "via", gateway)
}

// awaitCarrier waits for the kernel to notice that both ends are up. Some programs pass over an interface till then.
func (h Host) awaitCarrier() {
	h.t.Helper()
	deadline := time.Now().Add(10 * time.Second)
	for _, name := range []string{Cable, WiFi} {
		for !h.running(name) {
			if time.Now().After(deadline) {
				h.t.Fatalf("%s has no carrier", name)
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func (h Host) running(name string) (running bool) {
	h.Do(func() {
		device, err := net.InterfaceByName(name)
		running = err == nil && device.Flags&net.FlagRunning != 0
	})
	return running
}
