package devicetest

import (
	"fmt"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

// Period is the rig's tick.
const Period = 20 * time.Millisecond

// Describe makes a robot of n like joints, which rest at 0.5 rad.
func Describe(n int) *hal.Description {
	d := &hal.Description{Name: "rig"}
	for i := range n {
		d.Joints = append(d.Joints, hal.Joint{
			Name: fmt.Sprint("j", i), Min: -1, Max: 1.5, MaxTorque: 23.7, MaxVelocity: 30,
			Rest: 0.5, StandKp: 40, StandKd: 1, DampKd: 3,
		})
	}
	return d
}

// Plant is a robot that does not move: it reports State and keeps the last Command.
type Plant struct {
	State   hal.State
	Command hal.Command
	Err     error
}

// Read implements hal.Robot.
func (p *Plant) Read(s *hal.State) error { *s = p.State; return p.Err }

// Write implements hal.Robot, arming as strictly as that allows.
func (p *Plant) Write(c *hal.Command) error {
	p.State.Armed = c.Drive == hal.Active && (p.State.Armed || p.Command.Drive == hal.Limp)
	p.Command = *c
	return nil
}

// Close implements hal.Robot.
func (*Plant) Close() error { return nil }

// Boot powers a device up in front of the rig's plant.
type Boot func(*Rig) port.Device

// Rig is a host, a cable, a device and a plant, in virtual time.
type Rig struct {
	*testing.T
	Clock  clock.Virtual
	Config bridge.Config
	Plant  Plant
	Device port.Device
	Cable  *port.Cable
	Host   *bridge.Robot
	State  hal.State // as last read
	// Tamper, if set, replaces each frame that the host sends, and Delay keeps replies back.
	Tamper func(wire.Frame) []byte
	Delay  bool

	parser wire.Parser
	held   []byte
}

// New makes a rig of 12 joints, not yet open.
func New(t *testing.T, boot Boot) *Rig {
	r := &Rig{T: t, Config: bridge.Config{Description: Describe(12), Period: Period}}
	r.Plant.State = hal.State{Has: 63, Quaternion: [4]float32{1}, Acceleration: [3]float32{2: 9.81}}
	for i := range 12 {
		r.Plant.State.Position[i] = 0.5
	}
	r.Device = boot(r)
	r.Cable = port.NewCable(&r.Clock, r, bridge.DefaultBaud)
	return r
}

// Receive passes bytes on to the device.
func (r *Rig) Receive(now time.Duration, in, reply []byte) []byte {
	if r.Tamper == nil {
		r.held = r.Device.Receive(now, in, r.held)
		return r.release(reply)
	}
	for _, b := range in {
		if f, ok := r.parser.Feed(b); ok {
			r.held = r.Device.Receive(now, r.Tamper(f), r.held)
		}
	}
	return r.release(reply)
}

// Baud is the device's.
func (r *Rig) Baud() int { return port.Baud(r.Device) }

// Tick ticks the device.
func (r *Rig) Tick(now time.Duration, out []byte) []byte {
	r.held = r.Device.Tick(now, r.held)
	return r.release(out)
}

func (r *Rig) release(out []byte) []byte {
	if !r.Delay {
		out, r.held = append(out, r.held...), r.held[:0]
	}
	return out
}

// Dial opens the host's end.
func (r *Rig) Dial() (err error) {
	r.Host, err = bridge.Open(r.Cable.Dial, &r.Clock, r.Config)
	return err
}

// Open is a Dial that must succeed.
func (r *Rig) Open() *Rig {
	r.Helper()
	if err := r.Dial(); err != nil {
		r.Fatal(err)
	}
	return r
}

// Sleep lets time pass.
func (r *Rig) Sleep(d time.Duration) { r.Clock.SleepUntil(r.Clock.Now() + d) }

// Command is a sound one: kp 20, kd 0.5 and a target of 0.75 rad.
func Command(drive hal.Drive) *hal.Command {
	c := &hal.Command{Drive: drive}
	for i := range c.Kp {
		c.Position[i], c.Kp[i], c.Kd[i] = 0.75, 20, 0.5
	}
	return c
}

// Run sends c for some ticks, and returns the error of the last Read.
func (r *Rig) Run(ticks int, c *hal.Command) (err error) {
	for range ticks {
		next := r.Clock.Now() + r.Config.Period
		err = r.Host.Read(&r.State)
		_ = r.Host.Write(c)
		r.Clock.SleepUntil(next)
	}
	return err
}

// Output is what the motors do.
type Output string

// The outputs.
const (
	Limp      Output = "limp"
	Damped    Output = "damped with the host's gain"
	SelfDamps Output = "damped with the device's gain"
	Follows   Output = "following"
)

// WantOutput checks every motor, allowing for the rounding of a motor bus.
func (r *Rig) WantOutput(want Output) {
	r.Helper()
	gains := map[Output][2]float32{Limp: {}, Damped: {0, 0.5}, SelfDamps: {0, 3}, Follows: {20, 0.5}}[want]
	c := &r.Plant.Command
	for i := range r.Config.Description.Joints {
		gainsFit := Near(c.Kp[i], gains[0], 0.04) && Near(c.Kd[i], gains[1], 0.04)
		targetFits := want != Follows || Near(c.Position[i], 0.75, 1e-3)
		if !gainsFit || !targetFits {
			r.Fatalf("joint %d has target %g, kp %g, kd %g; want it %s", i, c.Position[i], c.Kp[i], c.Kd[i], want)
		}
	}
}

func (r *Rig) want(armed bool, want Output, faults hal.Faults) {
	r.Helper()
	r.WantOutput(want)
	if r.State.Armed != armed || r.State.Faults != faults {
		r.Fatalf("armed %v with faults %v; want %v with %v", r.State.Armed, r.State.Faults, armed, faults)
	}
}

// Expect sends drive for three ticks, and checks the motors and the state.
func (r *Rig) Expect(drive hal.Drive, want Output, faults hal.Faults) {
	r.Helper()
	if err := r.Run(3, Command(drive)); err != nil {
		r.Fatal(err)
	}
	r.WantOutput(want)
	if r.State.Faults != faults || want != Damped && r.State.Armed != (want == Follows) {
		r.Fatalf("armed %v with faults %v; want faults %v", r.State.Armed, r.State.Faults, faults)
	}
}

// Arm goes from Limp to Active, which must succeed.
func (r *Rig) Arm() *Rig {
	r.Helper()
	_ = r.Run(1, Command(hal.Limp))
	r.Expect(hal.Active, Follows, 0)
	return r
}

// Near is false for NaN.
func Near(a, b, tolerance float32) bool { return a-b <= tolerance && b-a <= tolerance }
