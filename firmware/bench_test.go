//go:build linux

package firmware

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// The UARTs, as core/board.h numbers them.
const buses, imuUART, hostUART, uarts = 4, 4, 5, 6

// peripherals are the emulated motor buses and IMU around a plant.
type peripherals struct {
	*bus.Bench
	devices [hostUART]port.Device
}

func attach(plant hal.Robot, c bridge.Config) peripherals {
	p := peripherals{Bench: bus.NewBench(plant, c.Description)}
	if c.Motors == nil {
		c.Motors = bridge.UsualMotors(c.Description.Joints)
	}
	var motors [buses][]bus.Motor
	for i, m := range c.Motors {
		motor := bus.Motor{Joint: i, ID: m.ID, Reversed: m.Reversed, Gear: m.Gear, Zero: m.Zero}
		motors[m.Bus] = append(motors[m.Bus], motor)
	}
	for i := range motors {
		p.devices[i] = m8010.NewEmulator(p.Shafts(motors[i]))
	}
	p.devices[imuUART] = witmotion.NewEmulator(p.Bench, c.Mounting)
	return p
}

// board is test/bench.c with its peripherals: the core as a port.Device in virtual time.
type board struct {
	peripherals
	t        *testing.T
	stopOpen bool
	// sent sees all that the core sends, if it is set.
	sent func(uart int, p []byte)

	baud   int
	inbox  [uarts][]byte
	stdin  io.WriteCloser
	stdout *bufio.Reader
}

func powerUp(t *testing.T, dir string, p peripherals) *board {
	cmd := exec.Command(filepath.Join(dir, "build", "bench"))
	var stderr bytes.Buffer
	cmd.Stderr, cmd.Env = &stderr, environment()
	b := &board{
		peripherals: p, t: t,
		stdin: must.Get(cmd.StdinPipe()), stdout: bufio.NewReader(must.Get(cmd.StdoutPipe())),
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		b.stdin.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the core: %v\n%s", err, &stderr)
		}
	})
	return b
}

func (b *board) Receive(now time.Duration, in, reply []byte) []byte {
	b.inbox[hostUART] = append(b.inbox[hostUART], in...)
	return b.settle(now, reply)
}

func (b *board) Tick(now time.Duration, out []byte) []byte {
	b.inbox[imuUART] = b.devices[imuUART].Tick(now, b.inbox[imuUART])
	return b.settle(now, out)
}

// settle steps the core until the peripherals have no more to say.
func (b *board) settle(now time.Duration, toHost []byte) []byte {
	for more := true; more; {
		step := append(binary.NativeEndian.AppendUint64(nil, uint64(now.Microseconds())), 0)
		if b.stopOpen {
			step[8] = 1
		}
		for _, p := range b.inbox {
			step = append(binary.NativeEndian.AppendUint16(step, uint16(len(p))), p...)
		}
		_, _ = b.stdin.Write(step) // the read fails too
		more, b.inbox = false, [uarts][]byte{}
		for uart := range uarts {
			p := b.read(int(binary.NativeEndian.Uint16(b.read(2))))
			if b.sent != nil {
				b.sent(uart, p)
			}
			if uart == hostUART {
				toHost = append(toHost, p...)
			} else {
				b.inbox[uart] = b.devices[uart].Receive(now, p, nil)
				more = more || len(b.inbox[uart]) > 0
			}
		}
		b.baud = int(binary.NativeEndian.Uint32(b.read(4)))
	}
	return toHost
}

func (b *board) Baud() int { return b.baud }

func (b *board) read(n int) []byte {
	p := make([]byte, n)
	if _, err := io.ReadFull(b.stdout, p); err != nil {
		b.t.Fatal("the core died")
	}
	return p
}
