package ddstest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/netns"
)

// Capture is a recording of the UDP on the near host's interfaces, for Wireshark to judge.
type Capture struct {
	t       *testing.T
	dumpcap *exec.Cmd
	path    string
}

// Record begins a capture.
func Record(t *testing.T, hosts netns.Hosts, interfaces ...string) *Capture {
	t.Helper()
	c := &Capture{t: t, path: filepath.Join(t.TempDir(), "capture.pcapng")}
	c.dumpcap = exec.Command(testenv.Tool(t, "dumpcap"), "-q", "-w", c.path)
	for _, name := range interfaces {
		c.dumpcap.Args = append(c.dumpcap.Args, "-i", name)
	}
	progress := bufio.NewScanner(must.Get(c.dumpcap.StderrPipe()))
	hosts.Near.Start(c.dumpcap)
	var said []string
	for progress.Scan() {
		if strings.HasPrefix(progress.Text(), "File:") {
			return c
		}
		said = append(said, progress.Text())
	}
	t.Fatalf("dumpcap did not start: %q", said)
	return nil
}

// Packet is what Wireshark makes of one.
type Packet struct {
	Interface, Summary string
	RTPS               bool
	// Complaint is empty unless the packet is malformed, or draws a warning or an error.
	Complaint string
}

// Sent ends the capture, and lists the UDP that the near host sent.
func (c *Capture) Sent() (packets []Packet) {
	c.t.Helper()
	_ = c.dumpcap.Process.Signal(os.Interrupt)
	_ = c.dumpcap.Wait()
	filter := "udp && !icmp && ip.src in {" + netns.NearAddress + ", " + netns.NearWiFiAddress + "}"
	tshark := exec.Command(testenv.Tool(c.t, "tshark"), "-n", "-r", c.path, "-Y", filter, "-T", "fields",
		// Otherwise a port that the system picked at random may be taken for another protocol's.
		"-o", "udp.try_heuristic_first:TRUE")
	for _, field := range []string{"frame.interface_name", "frame.protocols", "_ws.col.Info",
		"_ws.malformed", "_ws.expert.severity", "_ws.expert.message"} {
		tshark.Args = append(tshark.Args, "-e", field)
	}
	for line := range strings.Lines(string(must.Get(tshark.Output()))) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		p := Packet{Interface: f[0], RTPS: strings.Contains(f[1], ":rtps"), Summary: f[2], Complaint: f[3]}
		const warning, failure = "6291456", "8388608"
		if strings.Contains(f[4], warning) || strings.Contains(f[4], failure) {
			p.Complaint += f[5]
		}
		packets = append(packets, p)
	}
	return packets
}
