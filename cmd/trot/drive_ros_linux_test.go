package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/dds/ddstest"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/netns"
)

// buildCyclone and buildFastDDS compile the peers in testdata/ros.
func buildCyclone(t *testing.T) string {
	dir, source := t.TempDir(), must.Get(filepath.Abs("testdata/ros"))
	testenv.Path(t, "/usr/include/dds/dds.h", "Cyclone DDS")
	compile(t, dir, "idlc", source+"/ros.idl")
	compile(t, dir, "cc", "-Wall", "-Wextra", "-Werror", "-I.", source+"/cyclone.c", "ros.c", "-lddsc", "-o", "peer")
	return dir + "/peer"
}

func buildFastDDS(t *testing.T) string {
	dir, source := t.TempDir(), must.Get(filepath.Abs("testdata/ros"))
	testenv.Path(t, "/usr/include/fastdds", "Fast DDS")
	compile(t, dir, "c++", "-Wall", "-Wextra", "-Werror", source+"/fastdds.cpp",
		"-lfastrtps", "-lfastcdr", "-o", "peer")
	return dir + "/peer"
}

// withPeer runs a test in namespaces. The peer is built once, beforehand, however often the test is tried.
func withPeer(t *testing.T, build func(*testing.T) string, test func(hosts netns.Hosts, program string)) {
	const key = "TROT_TEST_PEER"
	if !testenv.IsAlone(t) {
		t.Setenv(key, build(t))
	}
	netns.RunWitnessed(t, func(hosts netns.Hosts) { test(hosts, os.Getenv(key)) })
}

func compile(t *testing.T, dir, tool string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, tool), args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, output)
	}
}

// rosPeer is one of those programs, running.
type rosPeer struct {
	input io.WriteCloser
	mu    sync.Mutex
	lines []string
}

func startPeer(t *testing.T, host netns.Host, program, network string) *rosPeer {
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(),
		`CYCLONEDDS_URI=<General><Interfaces><NetworkInterface name="`+network+`"/></Interfaces></General>`)
	cmd.Stderr = os.Stderr
	p, output := &rosPeer{input: must.Get(cmd.StdinPipe())}, bufio.NewScanner(must.Get(cmd.StdoutPipe()))
	host.Start(cmd)
	var reading sync.WaitGroup
	reading.Go(func() {
		for output.Scan() {
			p.mu.Lock()
			p.lines = append(p.lines, output.Text())
			p.mu.Unlock()
		}
	})
	// Fast DDS leaves files of shared memory behind if it is killed.
	t.Cleanup(func() {
		_ = p.input.Close()
		defer time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		reading.Wait()
	})
	return p
}

func (p *rosPeer) do(line string) { fmt.Fprintln(p.input, line) }

// latest is the words that follow in the latest line with that beginning, or nil.
func (p *rosPeer) latest(beginning string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, line := range slices.Backward(p.lines) {
		if rest, found := strings.CutPrefix(line, beginning); found {
			return strings.Split(strings.TrimSpace(rest), " ")
		}
	}
	return nil
}

// heard waits for such a line.
func (p *rosPeer) heard(t *testing.T, beginning string) []string {
	t.Helper()
	ddstest.Await(t, "the peer to print "+beginning, func() bool { return p.latest(beginning) != nil })
	return p.latest(beginning)
}

func number(word string) float64 { return must.Get(strconv.ParseFloat(word, 64)) }

// rosRun is trot as a node, which the test watches through its control socket.
type rosRun struct {
	*running
	t      *testing.T
	client *socket.Client
}

func startNode(t *testing.T, args ...string) *rosRun {
	path := filepath.Join(t.TempDir(), "s")
	r := &rosRun{t: t, running: startTrot(t, nil, append(args, "--no-log", "--json", "--socket", path)...)}
	r.await(t, "Joined ROS 2 as /trot")
	r.client = must.Get(socket.Dial(path))
	t.Cleanup(func() { _ = r.client.Close() })
	return r
}

// watch reads the status until done says so. A fault ends the test.
func (r *rosRun) watch(what string, done func(*socket.Status) bool) (last *socket.Status) {
	r.t.Helper()
	ddstest.Await(r.t, what, func() bool {
		time.Sleep(10 * time.Millisecond)
		last = must.Get(r.client.Status())
		if last.Fault != nil {
			r.t.Fatalf("waiting for %s, got fault %s: %s", what, last.Fault.Code, last.Fault.Message)
		}
		return done(last)
	})
	return last
}

func (r *rosRun) reach(mode string) *socket.Status {
	r.t.Helper()
	return r.watch("the mode "+mode, func(s *socket.Status) bool { return s.Mode == mode })
}

// speed is the mean forward speed over the next while, once the command has become vx.
func (r *rosRun) speed(vx float64, while time.Duration) float64 {
	r.t.Helper()
	start := r.watch("the command", func(s *socket.Status) bool { return math.Abs(*s.Command[0]-vx) < 1e-3 }).Time
	var sum, n float64
	r.watch("the time", func(s *socket.Status) bool {
		sum, n = sum+*s.Velocity[0], n+1
		return s.Time-start > while.Seconds()
	})
	return sum / n
}

// stopBy has the peer stop the robot, and ends the run.
func (r *rosRun) stopBy(peer *rosPeer) (result runResult) {
	r.t.Helper()
	peer.do("mode stop")
	r.await(r.t, "fault stopped")
	_ = r.Process.Signal(os.Interrupt)
	r.finish(r.t).expect(r.t, exitFailed).decode(r.t, &result)
	if strings.Contains(r.seen.String(), "is ignored") {
		r.t.Error(r.seen.String())
	}
	return result
}

// steerFromAcrossTheCable has a real DDS stack stand the demo robot, walk it, fall silent, and stop it.
func steerFromAcrossTheCable(t *testing.T, hosts netns.Hosts, program string) *rosPeer {
	capture := ddstest.Record(t, hosts, netns.Cable, netns.WiFi)
	peer := startPeer(t, hosts.Far, program, netns.Cable)
	run := startNode(t, "demo", "--manual", "--ros", netns.Cable, "--ros-allow-arming")
	peer.heard(t, "node / trot")
	peer.do("mode stand")
	run.reach("stand")
	peer.do("mode walk")
	standing := run.reach("policy")
	last, joints := standing.Joints[len(standing.Joints)-1], peer.heard(t, "joints 12 ")
	if joints[0] != last.Name || math.Abs(number(joints[1])-*last.Position) > 0.5 || math.Abs(number(joints[2])) > 5 {
		t.Errorf("the peer read the name, angle and age %q; %s is at %.2f", joints, last.Name, *last.Position)
	}

	peer.do("steer 0.4 0")
	walking := run.speed(0.4, 3*time.Second)
	peer.do("cease")
	halted := run.speed(0, time.Second)
	result := run.stopBy(peer)
	// Those two are estimates. The simulator's true mean is over about as long at speed as at rest.
	truly := result.Sim.MeanVelocity[0]
	t.Logf("steered at %.2f m/s, then %.2f m/s; the true mean was %.2f m/s", walking, halted, truly)
	if math.Abs(walking-0.4) > 0.1 || math.Abs(halted) > 0.1 || truly < 0.1 || truly > 0.35 ||
		result.Rules["source_lost"] == 0 {
		t.Errorf("the robot did not follow; the rules that acted: %v", result.Rules)
	}

	sendFragmentsTo(t, peer)
	judgeWhatWasSent(t, capture)
	return peer
}

// sendFragmentsTo publishes a JointState that takes three datagrams. The demo robot's takes one.
func sendFragmentsTo(t *testing.T, peer *rosPeer) {
	const joints = 150
	e := cdr.Encode(nil)
	e.Uint64(0) // the stamp
	e.String("")
	e.Count(joints)
	for i := range joints {
		e.String(fmt.Sprint("joint", i))
	}
	e.Count(joints)
	for i := range joints {
		e.Float64(float64(i))
	}
	e.Count(0)
	e.Count(0)
	p := dds.New(dds.Config{})
	w := p.NewWriter(dds.Topic{Name: "rt/joint_states", Type: "sensor_msgs::msg::dds_::JointState_"})
	if err := p.Join(dds.Interface{Name: netns.Cable}); err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	ddstest.Await(t, "the fragments to arrive", func() bool {
		time.Sleep(50 * time.Millisecond)
		return w.Write(e.Data()) == nil && peer.latest("joints 150 joint149 149.0") != nil
	})
}

func judgeWhatWasSent(t *testing.T, capture *ddstest.Capture) {
	sent := capture.Sent()
	t.Logf("Wireshark read %d datagrams", len(sent))
	for _, p := range sent {
		if p.Interface != netns.Cable || !p.RTPS || p.Complaint != "" {
			t.Fatalf("we sent %+v", p)
		}
	}
	for _, kind := range []string{
		"DATA(p)", "DATA(w)", "DATA(r)", "DATA(r[UD])", "DATA(p[UD])", "GAP", "ACKNACK", "INFO_TS, DATA", "DATA_FRAG",
	} {
		if !slices.ContainsFunc(sent, func(p ddstest.Packet) bool { return strings.Contains(p.Summary, kind) }) {
			t.Errorf("Wireshark saw no %s", kind)
		}
	}
}

func TestCycloneSteersOverROS(t *testing.T) {
	withPeer(t, buildCyclone, func(hosts netns.Hosts, program string) {
		peer := steerFromAcrossTheCable(t, hosts, program)
		peer.heard(t, "diagnostic trot: mode: damping")
		if x := number(peer.heard(t, "odometry")[0]); x < 1 || x > 2.5 {
			t.Errorf("after about 4 s at 0.4 m/s, the odometry says %.2f m", x)
		}
	})
}

func TestFastDDSSteersOverROS(t *testing.T) {
	withPeer(t, buildFastDDS, func(hosts netns.Hosts, program string) {
		steerFromAcrossTheCable(t, hosts, program)

		// On our own machine it sends to 127.0.0.1, whatever we announce.
		t.Setenv("ROS_DOMAIN_ID", "42")
		for _, network := range []string{netns.Cable, "lo"} {
			run, peer := startNode(t, "demo", "--manual", "--ros", network), startPeer(t, hosts.Near, program, network)
			peer.heard(t, "joints 12 ")
			run.stopBy(peer)
		}
	})
}

func TestCycloneSuppliesAnExternalTermOnLoopback(t *testing.T) {
	withPeer(t, buildCyclone, func(hosts netns.Hosts, program string) {
		peer := startPeer(t, hosts.Near, program, "lo")
		peer.do("supply 3")
		port := filepath.Join(t.TempDir(), "robot")
		startTrot(t, nil, "sim", "--robot", "demo", "--link", port).await(t, "ready")
		run := startNode(t, "run", policyWithScan(t), "--robot", "demo", "--port", port, "--ros", "lo", "--auto")
		run.await(t, `"scan" takes 3 values from /trot/external/scan`)
		run.await(t, "s  policy")
		peer.do("supply 0")
		run.await(t, "fault external_stale")
		run.finish(t).expect(t, exitFailed)
	})
}

func TestROSFlagsAreCheckedBeforeAnythingOpens(t *testing.T) {
	refused := func(phrase string, args ...string) {
		t.Helper()
		run := []string{"run", policyWithScan(t), "--robot", "demo", "--sim"}
		trot(append(run, args...)...).expect(t, exitUsage, phrase)
	}
	refused("pass --ros")
	refused("need --ros", "--ros-allow-arming")
	refused("virtual time, so it cannot join ROS", "--ros", "lo")
	refused(`no network interface "nowhere0"`, "--ros", "nowhere0")
	refused("--ros-timeout is 0s, expected 20ms to 1m", "--ros", "lo", "--ros-timeout", "0")
	refused(`--ros-namespace: found "a b"`, "--ros", "lo", "--ros-namespace", "a b")
	t.Setenv("ROS_DOMAIN_ID", "one")
	refused(`ROS_DOMAIN_ID is "one", expected a number from 0 to 232`, "--ros", "lo")
	refused(`--ros-domain is "233"`, "--ros", "lo", "--ros-domain", "233")
	refused("pass --ros") // and a run without ROS does not mind the variable
}

// Listing the interfaces takes a netlink socket.
func TestTheServiceAllowsTheSocketsOfDDSAndCAN(t *testing.T) {
	unit := string(must.Get(os.ReadFile("packaging/trot.service")))
	_, families, _ := strings.Cut(unit, "\nRestrictAddressFamilies=")
	families, _, _ = strings.Cut(families, "\n")
	for _, family := range []string{"AF_INET", "AF_NETLINK", "AF_CAN"} {
		if !slices.Contains(strings.Fields(families), family) {
			t.Errorf("the service has only %s", families)
		}
	}
	for _, setting := range []string{"IPAddressDeny", "PrivateNetwork", "SocketBindDeny"} {
		if strings.Contains(unit, "\n"+setting+"=") {
			t.Errorf("the service sets %s", setting)
		}
	}
}
