package bno085

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/i2c"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// rig is a chip on a tilted body that turns about the vertical, on either link.
type rig struct {
	hal.Robot
	clk   clock.Virtual
	chip  *Chip
	cable *port.Cable
	i2c   *I2CChip
	open  func(Options) (*IMU, error)
}

const turnRate, tilt = 0.5, 0.06

func (r *rig) motion() chip.Motion {
	q := geom.Q(bus.Quaternion([3]float32{tilt, 0, float32(turnRate * r.clk.Now().Seconds())}))
	up := q.Mat().Z
	return chip.Motion{Orientation: q, Gyro: up.Scale(turnRate), Acceleration: up.Scale(chip.G)}
}

func (r *rig) Read(s *hal.State) error {
	m := r.motion()
	*s = hal.State{Quaternion: m.Orientation.Narrow(), Gyro: m.Gyro.Narrow(), Acceleration: m.Acceleration.Narrow()}
	return nil
}

func (r *rig) sleep(d time.Duration) { r.clk.SleepUntil(r.clk.Now() + d) }

func onUART() *rig {
	r := &rig{}
	device := NewUARTChip(bus.NewBench(r, &hal.Description{}), bus.Mounting{})
	r.chip, r.cable = device.Chip, port.NewCable(&r.clk, device, Baud)
	r.open = func(o Options) (*IMU, error) { return OpenUART(&r.clk, r.cable.Dial, o) }
	return r
}

func onI2C() *rig {
	r := &rig{}
	r.i2c = NewI2CChip(&r.clk, Address)
	r.chip = r.i2c.Chip
	r.i2c.Before = func() error {
		r.chip.Feel(r.motion())
		return nil
	}
	r.open = func(o Options) (*IMU, error) { return OpenI2C(&r.clk, r.i2c, Address, nil, o) }
	return r
}

func onBoth(t *testing.T, test func(*testing.T, *rig)) {
	t.Run("uart", func(t *testing.T) { test(t, onUART()) })
	t.Run("i2c", func(t *testing.T) { test(t, onI2C()) })
}

// errorsOf gives how far the latest sample is from the truth.
func (r *rig) errorsOf(t *testing.T, u *IMU) (age time.Duration, up, rate, acceleration float64) {
	t.Helper()
	var s bus.Sample
	if err := u.Latest(&s); err != nil {
		t.Fatalf("at %v: %v", r.clk.Now(), err)
	}
	m := r.motion()
	return r.clk.Now() - s.At, geom.Q(s.Quaternion).Mat().Z.Sub(m.Orientation.Mat().Z).Norm(),
		geom.Widen(s.Gyro).Sub(m.Gyro).Norm(), geom.Widen(s.Acceleration).Sub(m.Acceleration).Norm()
}

func (r *rig) checkSamples(t *testing.T, u *IMU) {
	t.Helper()
	for range 50 {
		r.sleep(7 * time.Millisecond)
		age, up, rate, acceleration := r.errorsOf(t, u)
		if age < latency || age > 10*time.Millisecond || up > 0.001 || rate > 0.003 || acceleration > 0.15 {
			t.Fatalf("a sample is %v old, and off by %g rad, %g rad/s and %g m/s²", age, up, rate, acceleration)
		}
	}
}

func TestOpensAChipThatIsFreshOrStillStreaming(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		for range 2 {
			r.sleep(time.Second)
			start := r.clk.Now()
			u := must.Get(r.open(Options{Warn: func(w string) { t.Error(w) }}))
			if took := r.clk.Now() - start; took > 400*time.Millisecond {
				t.Errorf("opening took %v", took)
			}
			r.checkSamples(t, u)
			if n := testing.AllocsPerRun(10, func() { r.sleep(20 * time.Millisecond) }); n != 0 {
				t.Errorf("a period allocates %v times", n)
			}
			if err := u.Close(); err != nil || !r.chip.Measuring() {
				t.Errorf("closing gave %v, and the chip measures: %t", err, r.chip.Measuring())
			}
		}
		if r.chip.Resets == 0 {
			t.Error("what an earlier program set up was not reset")
		}
	})
}

func TestARestartIsAGapThatTheRobotCannotMiss(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		u := must.Get(r.open(Options{}))
		r.chip.Restart(r.clk.Now() - bootTime) // even one that takes no time
		var gap time.Duration
		for range 500 {
			r.sleep(time.Millisecond)
			if u.Latest(new(bus.Sample)) != nil {
				gap += time.Millisecond
			}
		}
		if gap < restartPause {
			t.Errorf("there was no sample for %v", gap)
		}
		r.checkSamples(t, u)
	})
}

func TestAChipWhoseReportsStopIsReset(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		u := must.Get(r.open(Options{}))
		r.chip.grant(idAcceleration, 0, r.clk.Now())
		r.sleep(200 * time.Millisecond)
		if age, _, _, _ := r.errorsOf(t, u); age < 150*time.Millisecond {
			t.Errorf("with an old acceleration, the sample is %v old", age)
		}
		r.sleep(1500 * time.Millisecond)
		r.checkSamples(t, u)
	})
}

func TestABorrowedChipIsLeftAsAtPowerOn(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		err := must.Get(r.open(Options{Borrow: true})).Close()
		r.sleep(10 * time.Millisecond)
		if err != nil || r.chip.Measuring() {
			t.Errorf("closing gave %v, and the chip measures: %t", err, r.chip.Measuring())
		}
	})
}

func TestASlowGrantIsNamed(t *testing.T) {
	r, warning := onUART(), ""
	r.chip.Slowness = 4
	must.Get(r.open(Options{Warn: func(w string) { warning = w }}))
	if !strings.Contains(warning, "every 20ms") {
		t.Errorf("the warning is %q", warning)
	}
}

func TestAnAbsentChipIsNamed(t *testing.T) {
	r := onI2C()
	r.i2c.Address++
	if _, err := r.open(Options{}); err == nil || !strings.Contains(err.Error(), "0x4A or 0x4B") {
		t.Errorf("the error is %v", err)
	}
}

func TestAnUnpluggedAdapterComesBack(t *testing.T) {
	r := onUART()
	u := must.Get(r.open(Options{}))
	r.cable.Unplug()
	r.chip.Restart(r.clk.Now()) // its greeting is lost
	r.sleep(300 * time.Millisecond)
	if err := u.Latest(new(bus.Sample)); !errors.Is(err, hal.ErrDisconnected) {
		t.Errorf("unplugged, the error is %v", err)
	}
	r.cable.Plug()
	r.sleep(1500 * time.Millisecond)
	r.checkSamples(t, u)
}

// This drives the poller as its own thread does, so that reads can block.
func TestAHeldClockIsWaitedOut(t *testing.T) {
	r := onI2C()
	r.i2c.Timeout = time.Second
	r.chip.advance(0)
	r.chip.outbox, r.chip.greeting = r.chip.outbox[:0], 0 // another program has read the greeting
	u := newIMU(&r.clk, &i2cLink{clk: &r.clk, device: i2c.Dev{Bus: r.i2c, Addr: Address}}, Options{})
	for r.clk.Now() < 1500*time.Millisecond {
		u.poll(true)
	}
	if age, up, _, _ := r.errorsOf(t, u); age > 10*time.Millisecond || up > 0.001 {
		t.Errorf("the sample is %v old, and off by %g rad", age, up)
	}
}

func TestFlippedBitsGiveNoLargeError(t *testing.T) {
	r := onI2C()
	u := must.Get(r.open(Options{}))
	r.i2c.FlipShare = 0.002
	var worstUp, worstRate, worstAcceleration float64
	// A whole turn takes the quaternion's w and z past 1, where a flip keeps its length.
	for range 7000 {
		r.sleep(2 * time.Millisecond)
		age, up, rate, acceleration := r.errorsOf(t, u)
		if age > 50*time.Millisecond {
			t.Fatalf("a sample is %v old", age)
		}
		worstUp, worstRate = max(worstUp, up), max(worstRate, rate)
		worstAcceleration = max(worstAcceleration, acceleration)
	}
	// A flip in a low byte cannot be seen. It is 0.016 rad, 0.25 rad/s or 0.5 m/s².
	if worstUp > 0.035 || worstRate > 0.4 || worstAcceleration > 0.8 || worstRate < 0.2 {
		t.Errorf("samples were off by up to %g rad, %g rad/s and %g m/s²", worstUp, worstRate, worstAcceleration)
	}
}

func TestAMirroredAttitudeIsDroppedAndALastingLeapIsNot(t *testing.T) {
	var s sampler
	add := func(sequence byte, q geom.Quat) {
		s.add(measurement{id: idGameRotation, sequence: sequence, Motion: chip.Motion{Orientation: q}}, time.Second)
	}
	level := geom.Quat{W: math.Cos(0.04), X: math.Sin(0.04)}
	mirrored := geom.Quat{W: level.W - 2, X: level.X}
	add(0, level)
	add(1, mirrored)
	if s.motion.Orientation != level {
		t.Error("one leap was believed")
	}
	add(2, mirrored)
	if s.motion.Orientation != mirrored {
		t.Error("a second leap was not")
	}
}

func TestTheUARTIgnoresAHastyHost(t *testing.T) {
	request := appendFrame(nil, protocolPacket, new(sequences).appendPacket(nil, requests[stepGyro]))
	asked := append(append([]byte{}, roomQuestion...), request...)
	for _, c := range []struct {
		bytes  []byte
		gap    time.Duration
		obeyed bool
	}{{asked, byteGap, true}, {asked, 0, false}, {request, byteGap, false}} {
		r := onUART()
		conn := must.Get(r.cable.Dial())
		r.sleep(5 * time.Millisecond)
		for i := range c.bytes {
			_ = conn.Write(c.bytes[i:i+1], 0)
			r.sleep(c.gap)
		}
		r.sleep(5 * time.Millisecond)
		if r.chip.Measuring() != c.obeyed {
			t.Errorf("%x, %v apart: obeyed is %t", c.bytes, c.gap, !c.obeyed)
		}
	}
}

func TestIdentifyChangesNothing(t *testing.T) {
	r := onUART()
	p, found := Identify(must.Get(r.cable.Dial()), &r.clk)
	if !found || p.Major != 3 || r.chip.Resets != 0 || r.chip.Measuring() {
		t.Errorf("found %t, %+v, after %d resets", found, p, r.chip.Resets)
	}
}
