package ddstest

import (
	"bufio"
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

// Record begins a capture on those interfaces, of which the cable must be one.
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

// markerPort is that of the discard service, which nobody runs on the far host.
const markerPort = "9"

// awaitTheEnd sends a marker down the cable, and waits until that is in the file. Dumpcap gets its packets in
// batches, and loses the last batch if it is stopped.
func (c *Capture) awaitTheEnd() {
	marker := []byte("the end of the capture")
	conn := must.Get(net.Dial("udp4", net.JoinHostPort(netns.FarAddress, markerPort)))
	defer conn.Close()
	Await(c.t, "the end of the capture", func() bool {
		_, _ = conn.Write(marker) // every other one hears that the port is closed
		time.Sleep(50 * time.Millisecond)
		return bytes.Contains(must.Get(os.ReadFile(c.path)), marker)
	})
}

// Sent ends the capture, and lists the UDP that the near host sent.
func (c *Capture) Sent() (packets []Packet) {
	c.t.Helper()
	c.awaitTheEnd()
	_ = c.dumpcap.Process.Signal(os.Interrupt)
	_ = c.dumpcap.Wait()
	filter := "udp && !icmp && udp.dstport != " + markerPort +
		" && ip.src in {" + netns.NearAddress + ", " + netns.NearWiFiAddress + "}"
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
		const warning, failure = "6291456", "8388608" // Wireshark's numbers for these severities
		if strings.Contains(f[4], warning) || strings.Contains(f[4], failure) {
			p.Complaint += f[5]
		}
		packets = append(packets, p)
	}
	return packets
}
