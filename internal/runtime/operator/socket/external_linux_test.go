package socket

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

func listed(name string, values any) string {
	return fmt.Sprintf(`{"op":"external","name":%q,"value":%s}`, name, must.Get(json.Marshal(values)))
}

func packed(encoding string, pixels any) string {
	data := base64.StdEncoding.EncodeToString(must.Get(binary.Append(nil, binary.LittleEndian, pixels)))
	return fmt.Sprintf(`{"op":"external","name":"depth","encoding":%q,"data":%q}`, encoding, data)
}

// send writes a line that may be longer than the kernel's buffer, and leaves its end for the server to read.
func (c *caller) send(line []byte) {
	const piece = 64 << 10
	for ; len(line) > piece; line = line[piece:] {
		must.Get(c.conn.Write(line[:piece]))
		c.server.round(0)
	}
	must.Get(c.conn.Write(line))
}

func TestExternalTerms(t *testing.T) {
	c := newBenchOf(t, sessionOf(t, recordtest.Seeing(recordtest.Depth(2, 2), recordtest.Scan()))).dial()
	if all := c.status().Externals; len(all) != 2 || all[0].Image.Width != 2 || all[1].Grid.X[2] != 1 ||
		all[1].MaxAge != 0.2 {
		t.Errorf("the status lists %+v", all)
	}
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for line, want := range map[string][]float32{
		listed("depth", []float64{1, 2.5, 0, -1}):     {1, 2.5, 0, 0},
		packed("16UC1", []uint16{1500, 0, 250, 8000}): {1.5, 0, 0.25, 8},
		packed("32FC1", []float32{2, nan, inf, -inf}): {2, 0, 0, 0.001},
		packed("64FC1", []float64{4, 3, 2, 1}):        {4, 3, 2, 1},
	} {
		c.do(line)
		if got := c.run(0).In.External[0]; !slices.Equal(got.Values, want) || got.Age < 0 {
			t.Errorf("%s gave %v", line, got)
		}
	}

	const scanIs = `{"op":"external","name":"height_scan",`
	for line, want := range map[string]string{
		listed("height_scan", []int{1, 2, 3}):                      "takes 6 values",
		listed("height_scan", make([]int, 7)):                      "takes 6 values",
		listed("heights", make([]int, 6)):                          "height_scan",
		listed("height_scan", [][]int{{1, 2, 3}, {4, 5, 6}}):       "finite number",
		scanIs + `"value":[1,2,3,4,5,NaN]}`:                        "finite number",
		scanIs + `"data":"AAAA"}`:                                  "in place of",
		scanIs + `"value":1,"encoding":"16UC1","data":"AAAA"}`:     "in place of",
		scanIs + `"encoding":"rgb8","data":"AAAA"}`:                "32FC1",
		scanIs + `"encoding":"16UC1","data":"AAAA"}`:               "takes 6 values",
		scanIs + `"encoding":"16UC1","data":"AAAAAAAA_AAAAAAA"}`:   "base64",
		scanIs + `"encoding":"16UC1","data":"AAAAAAAA=AAAAAAA"}`:   "base64",
		`{"op":"velocity","value":[0,0,0],"data":"AAAAAAAAAAAAA"}`: "VX",
	} {
		if reply := c.ask(line); !strings.Contains(reply, `"ok":false`) || !strings.Contains(reply, want) {
			t.Errorf("%s: got %s, want %q", line, reply, want)
		}
		request, reply := []byte(line+"\n"), make([]byte, maxLine)
		if n := testing.AllocsPerRun(5, func() {
			must.Get(c.conn.Write(request))
			c.server.round(0)
			must.Get(c.conn.Read(reply))
		}); n != 0 {
			t.Errorf("%s: %v allocations", line, n)
		}
	}
	if scan := c.run(0).In.External[1]; scan.Values[0] > 0 {
		t.Errorf("a refused scan reached the tick: %v", scan)
	}
}

func TestAScanThatStopsComingIsAFault(t *testing.T) {
	c := newBenchOf(t, sessionOf(t, recordtest.Seeing(recordtest.Scan()))).dial()
	c.do(`{"op":"stand"}`)
	c.run(3500 * time.Millisecond)
	c.do(listed("height_scan", []float32{1, 2, 3, 4, 5, 6}), `{"op":"walk"}`)
	if out := c.run(180 * time.Millisecond).Out; out.Mode != control.ModePolicy ||
		out.Observation[len(out.Observation)-1] != 6 {
		t.Fatalf("the mode is %v, and the observation %v", out.Mode, out.Observation)
	}
	// The simulator could measure it, but the client has taken that over.
	if fault := c.run(60 * time.Millisecond).Out.Fault; fault.Code != control.FaultExternalStale {
		t.Errorf("the fault is %v", fault)
	}
}

// frame is 128 x 128 pixels, with all the digits that Python would print.
func frame() []float64 {
	pixels := make([]float64, 128*128)
	for i := range pixels {
		pixels[i] = 0.5 + math.Sqrt(float64(i))/77
	}
	return pixels
}

func TestDepthFramesAllocateNothing(t *testing.T) {
	c := newBenchOf(t, sessionOf(t, recordtest.Seeing(recordtest.Depth(128, 128)))).dial()
	pixels, reply := frame(), make([]byte, maxLine)
	for _, line := range []string{strings.ReplaceAll(listed("depth", pixels), ",", ", "), packed("64FC1", pixels)} {
		request := []byte(line + "\n")
		if n := testing.AllocsPerRun(5, func() {
			c.send(request)
			c.server.round(0)
			must.Get(c.conn.Read(reply))
			c.run(0)
		}); n != 0 || !strings.HasPrefix(string(reply), `{"ok":true}`) {
			t.Errorf("%v allocations, and the reply %.50s", n, reply)
		}
		got := c.run(0).In.External[0].Values
		if !slices.EqualFunc(got, pixels, func(a float32, b float64) bool { return a == float32(b) }) {
			t.Errorf("the frame begins %v", got[:3])
		}
	}
	c.send([]byte(strings.Repeat(" ", c.server.externals.lineLimit())))
	c.server.round(0)
	c.expectClosed("over 561152 bytes")
}

func TestFramesTakeTurnsAndHoldUpNoStop(t *testing.T) {
	b := newBenchOf(t, sessionOf(t, recordtest.Seeing(recordtest.Depth(64, 64))))
	line := packed("16UC1", make([]uint16, 64*64)) + "\n"
	var cameras []*caller
	for range maxClients - 1 {
		cameras = append(cameras, b.dial())
	}
	operator := b.dial()
	for _, c := range cameras {
		c.write(strings.Repeat(line, 3))
	}
	operator.do(stop) // in one round
	b.expectMode(control.ModeDamping)
	for range len(cameras) - 1 {
		b.server.round(0)
	}
	for i := range cameras {
		if left := len(b.server.peers[i].unread); left != 2*len(line) {
			t.Errorf("after a round for each, client %d has %d bytes of frames waiting, want %d", i, left, 2*len(line))
		}
	}

	// What a client sent before it hung up is still answered.
	cameras[0].write(stop + "\n")
	must.Get(0, cameras[0].conn.CloseWrite())
	for range 3 * maxClients {
		b.server.round(0)
	}
	cameras[0].expectClosed(strings.Repeat("{\"ok\":true}\n", 4))
}
