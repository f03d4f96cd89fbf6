package hardware_test

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/bringup/doctor"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

var inGuest = flag.Bool("vcan", false, "make CAN interfaces, as only the guest of `make vcan` should")

// shell runs ip or tc.
func shell(t *testing.T, format string, args ...any) {
	t.Helper()
	words := strings.Fields(fmt.Sprintf(format, args...))
	if out, err := exec.CommandContext(context.Background(), words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", words, err, out)
	}
}

// addInterfaces makes can0 and can1, with the long queue that many guides advise.
func addInterfaces(t *testing.T) {
	if !*inGuest {
		t.Skip("needs a kernel with CAN: run `make vcan`")
	}
	for _, name := range []string{"can0", "can1"} {
		shell(t, "ip link add %s up txqueuelen 1000 type vcan", name)
		t.Cleanup(func() { shell(t, "ip link delete %s", name) })
	}
}

// peer is another node on an interface. It shares no code with the carrier.
type peer int

func newPeer(t *testing.T, name string) peer {
	fd := must.Get(unix.Socket(unix.AF_CAN, unix.SOCK_RAW, unix.CAN_RAW))
	t.Cleanup(func() { unix.Close(fd) })
	request := must.Get(unix.NewIfreq(name))
	err := errors.Join(
		unix.IoctlIfreq(fd, unix.SIOCGIFINDEX, request),
		unix.SetsockoptInt(fd, unix.SOL_CAN_RAW, unix.CAN_RAW_FD_FRAMES, 1),
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Usec: 200_000}),
		unix.Bind(fd, &unix.SockaddrCAN{Ifindex: int(request.Uint32())}),
	)
	if err != nil {
		t.Fatal(err)
	}
	return peer(fd)
}

func (p peer) send(f can.Frame) {
	raw, id := make([]byte, 16), f.ID
	if f.FD {
		raw = make([]byte, 72)
	}
	if f.Extended {
		id |= unix.CAN_EFF_FLAG
	}
	if f.Event == can.Error {
		id |= unix.CAN_ERR_FLAG
	}
	binary.NativeEndian.PutUint32(raw, id)
	raw[4] = byte(copy(raw[8:], f.Payload()))
	_, _ = unix.Write(int(p), raw) // the test sees what did not arrive
}

func (p peer) receive() (f can.Frame, ok bool) {
	raw := make([]byte, 72)
	n, err := unix.Read(int(p), raw)
	for errors.Is(err, unix.EINTR) {
		n, err = unix.Read(int(p), raw)
	}
	id := binary.NativeEndian.Uint32(raw)
	f = can.Frame{ID: id & unix.CAN_EFF_MASK, Extended: id&unix.CAN_EFF_FLAG != 0, FD: n == 72}
	f.Size = copy(f.Data[:], raw[8:][:raw[4]])
	return f, err == nil
}

func TestVcanRefusals(t *testing.T) {
	addInterfaces(t)
	refused := func(name string, fd bool, want string) {
		t.Helper()
		_, err := can.Socket(name, can.SocketOptions{FD: fd})()
		mentions(t, err, want)
	}
	refused("can9", false, "can9 is not there")
	refused("lo", false, "is not a CAN interface")
	first := must.Get(can.Socket("can0", can.SocketOptions{})())
	refused("can0", false, "in use by another Trot")
	first.Close()
	shell(t, "ip link set can0 down")
	refused("can0", false, "is down; run: sudo ip link set")
	shell(t, "ip link set can0 mtu 16")
	shell(t, "ip link set can0 up txqueuelen 2")
	refused("can0", true, "takes no CAN FD frames")
	refused("can0", false, "a queue of 2 frames")
	want := []can.Interface{{Name: "can0"}, {Name: "can1", FD: true}}
	if got := must.Get(can.Interfaces()); !slices.Equal(got, want) {
		t.Errorf("the interfaces are %+v", got)
	}
}

func TestVcanFiltersAndAllocations(t *testing.T) {
	addInterfaces(t)
	filters := []can.Filter{
		{ID: 1, Mask: can.FlagExtended | 0x7FF}, {ID: can.FlagExtended | 0x300, Mask: can.FlagExtended | 0xFF00},
	}
	conn, other := must.Get(can.Socket("can0", can.SocketOptions{FD: true, Filters: filters})()), newPeer(t, "can0")
	defer conn.Close()
	in := make([]byte, bus.MaxFrame)
	for _, f := range []can.Frame{
		{ID: 1, Size: 8}, {ID: 1, Extended: true}, {ID: 2}, {ID: 0x300}, {ID: 0x020003FD, Extended: true, Size: 3},
		{ID: 1, FD: true, Size: 48, Data: [64]byte{47: 9}},
	} {
		other.send(f)
		n, err := conn.Read(in, clock.Real{}.Now()+100*time.Millisecond)
		got, _ := can.SocketCAN.ToHost.Parse(in[:max(n, 1)])
		if (err == nil) != f.Passes(filters) || err == nil && got != f {
			t.Errorf("%+v came as %+v, with %v", f, got, err)
		}
	}
	out := can.SocketCAN.ToBus.Append(nil, can.Frame{ID: 1, Size: 8})
	if allocations := testing.AllocsPerRun(20, func() {
		writeErr := conn.Write(out, 0)
		n, err := conn.Read(in, clock.Real{}.Now()+time.Second)
		if f, _ := can.SocketCAN.ToHost.Parse(in[:max(n, 1)]); writeErr != nil || err != nil || f.Event != can.Sent {
			t.Fatal("the frame was not confirmed")
		}
		_, _ = conn.Read(in, clock.Real{}.Now()+time.Millisecond) // so that it waits, too
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestVcanBoundsAStalledQueue(t *testing.T) {
	addInterfaces(t)
	conn, other := must.Get(can.Socket("can0", can.SocketOptions{})()), newPeer(t, "can0")
	defer conn.Close()
	shell(t, "tc qdisc add dev can0 root plug limit 1000000")
	out := can.SocketCAN.ToBus.Append(nil, can.Frame{ID: 1, Size: 8})
	for range 300 {
		if err := conn.Write(out, 0); errors.Is(err, hal.ErrDisconnected) {
			t.Fatal(err)
		}
	}
	shell(t, "tc qdisc change dev can0 root plug release_indefinite")
	late := 0
	for _, ok := other.receive(); ok; _, ok = other.receive() {
		late++
	}
	t.Logf("%d of 300 frames went out late", late)
	if late < 18 || late > 32 {
		t.Error("want room for a round and its damping, and little more")
	}
}

type levelIMU struct{}

func (levelIMU) Latest(s *bus.Sample) error {
	now := clock.Real{}.Now()
	*s = bus.Sample{At: now, Quaternion: [4]float32{1}, Acceleration: [3]float32{0, 0, 9.8 + float32(now%1000)/1e5}}
	return nil
}

func (levelIMU) Close() error { return nil }

// vcanRig is the drivers on real sockets, and the emulated motors on sockets of their own. Those keep no time.
type vcanRig struct {
	*rig
	mu      sync.Mutex // for the motors and their plant
	options hardware.Options
	command can.Frame // one that the front bus has carried
}

func (r *vcanRig) serve(t *testing.T, name, line string) {
	p, motors := newPeer(t, name), r.noise[line].Device.(*can.Emulator).Nodes
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for t.Context().Err() == nil {
			f, ok := p.receive()
			r.mu.Lock()
			if ok && line == "front" && r.plant.command.Drive == hal.Active && f.Size >= r.command.Size {
				r.command = f
			}
			for _, m := range motors {
				if answer, answers := m.Hear(clock.Real{}.Now(), f); ok && answers {
					p.send(answer)
				}
			}
			r.mu.Unlock()
		}
	})
}

// until ticks until something holds. An emulated CPU can make a motor seem silent, so it arms again when it must.
func (r *vcanRig) until(what string, holds func(readErr error) bool) {
	r.t.Helper()
	c := &r.rig.command
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(period) {
		err := r.Read(&r.state)
		r.mu.Lock()
		done := holds(err)
		r.mu.Unlock()
		if done {
			return
		}
		if c.Drive == hal.Active && !r.state.Armed {
			c.Drive = hal.Limp
		} else {
			c.Drive = hal.Active
		}
		_ = r.Write(c) // the next Read tells
	}
	r.t.Fatalf("never %s; the motors are %v", what, r.state.Motor[:12])
}

func (r *vcanRig) untilDriven() {
	r.t.Helper()
	r.until("driven", func(err error) bool {
		return err == nil && r.state.Armed && slices.Min(r.plant.command.Kp[:12]) > 19
	})
}

func (r *vcanRig) untilStatus(want hal.MotorStatus) {
	r.t.Helper()
	r.until(want.String(), func(err error) bool { return err == nil && !r.state.Armed && r.state.Motor[0] == want })
}

func TestVcanRobots(t *testing.T) {
	for _, name := range []string{"robstride", "moteus"} {
		t.Run(name, func(t *testing.T) {
			addInterfaces(t)
			r := &vcanRig{rig: newRig(t, configtest.Example(t, name))}
			r.options = hardware.Options{Period: 33 * time.Millisecond, IMU: levelIMU{}}
			r.serve(t, "can0", "front")
			r.serve(t, "can1", "rear")
			r.checkDoctor(t)
			r.Robot = must.Get(hardware.Open(r.robot, r.options))
			defer r.Close()
			r.untilDriven()

			other := newPeer(t, "can0")
			r.mu.Lock()
			command := r.command
			r.mu.Unlock()
			for range 3 {
				other.send(command)
			}
			r.untilStatus(hal.MotorContested)
			r.untilDriven()

			shell(t, "tc qdisc add dev can0 root plug limit 1000000")
			r.untilStatus(hal.MotorQueueStalled)
			shell(t, "tc qdisc delete dev can0 root")
			r.untilDriven()

			// vcan cannot go bus-off, but it passes on a report of that. The motors must then be silent.
			r.silenceFront(true)
			r.untilStatus(hal.MotorSilent)
			other.send(can.Frame{Event: can.Error, ID: unix.CAN_ERR_BUSOFF, Size: 8})
			r.untilStatus(hal.MotorBusOff)
			r.silenceFront(false)
			r.untilDriven()

			gone := func(err error) bool { return errors.Is(err, hal.ErrDisconnected) }
			shell(t, "ip link set can0 down")
			r.until("disconnected", gone)
			shell(t, "ip link set can0 up")
			r.untilDriven()

			shell(t, "ip link delete can0")
			r.until("disconnected", gone)
			shell(t, "ip link add can0 up type vcan")
			r.serve(t, "can0", "front")
			r.untilDriven()
		})
	}
}

func (r *vcanRig) silenceFront(silent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for joint := range 6 {
		r.Silence(joint, silent)
	}
}

// checkDoctor leaves out the IMU's port, which is not there.
func (r *vcanRig) checkDoctor(t *testing.T) {
	var passed []string
	for _, c := range doctor.Examine(os.DirFS("/"), r.robot, r.options, nil) {
		if c.Level == preflight.OK {
			passed = append(passed, c.Message)
		}
	}
	mentions(t, passed, "line front: can0 opens", "line rear: can1 does not tell its bit rate")
}
