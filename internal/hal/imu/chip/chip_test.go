package chip_test

import (
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"periph.io/x/conn/v3/i2c/i2ctest"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/bno055"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/imu/icm42688"
	"github.com/trotrt/trot/internal/hal/imu/mpu6050"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// bench is a chip that is rolled by 0.4 rad, in virtual time.
type bench struct {
	*chip.Fake
	t      *testing.T
	model  *chip.Model
	clock  clock.Virtual
	motion chip.Motion
	frozen bool
}

func newBench(t *testing.T, model *chip.Model, silicon chip.Silicon) *bench {
	b := &bench{t: t, model: model, motion: chip.Motion{
		Acceleration: geom.Vec{Y: math.Sin(0.4), Z: math.Cos(0.4)}.Scale(9.81),
		Orientation:  geom.Quat{W: math.Cos(0.2), X: math.Sin(0.2)},
	}}
	b.Fake = chip.NewFake(&b.clock, silicon, 0x28)
	b.clock.Every(time.Millisecond, func(time.Duration) {
		if !b.frozen {
			b.Feel(b.motion)
		}
	})
	return b
}

func eachChip(t *testing.T, test func(*testing.T, *bench)) {
	chips := map[*chip.Model]chip.Silicon{
		&bno055.Model: bno055.Silicon, &icm42688.Model: icm42688.Silicon, &mpu6050.Model: mpu6050.Silicon,
	}
	for model, silicon := range chips {
		t.Run(model.Name, func(t *testing.T) {
			test(t, newBench(t, model, silicon))
		})
	}
}

func (b *bench) open(clk clock.Clock, borrow bool) (*chip.IMU, error) {
	registers, err := b.Registers(b.model)
	if err != nil {
		b.t.Fatal(err)
	}
	return chip.Open(clk, chip.Config{Model: b.model, Registers: registers, Borrow: borrow})
}

func (b *bench) start(borrow bool) *chip.IMU {
	u, err := b.open(&b.clock, borrow)
	if err != nil || !u.Settled() {
		b.t.Fatalf("not settled: %v", err)
	}
	return u
}

func (b *bench) after(d time.Duration, u *chip.IMU) (s bus.Sample) {
	b.clock.SleepUntil(b.clock.Now() + d)
	if err := u.Latest(&s); err != nil {
		b.t.Fatal(err)
	}
	return s
}

func near(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestSamplesAreInSIAndWithoutBias(t *testing.T) {
	eachChip(t, func(t *testing.T, b *bench) {
		u := b.start(false)
		s := b.after(time.Second, u)
		near(t, s.Quaternion[:], []float32{0.980, 0.199, 0, 0}, 0.02)
		near(t, s.Gyro[:], []float32{0, 0, 0}, 0.008)
		b.motion.Gyro, b.motion.Acceleration = geom.Vec{X: 1, Y: -2, Z: 20}, geom.Vec{X: -30, Y: 5, Z: 12}
		s = b.after(10*time.Millisecond, u)
		near(t, s.Gyro[:], []float32{1, -2, 20}, 0.03)
		near(t, s.Acceleration[:], []float32{-30, 5, 12}, 0.5)
	})
}

// These bytes come from the register maps, and not from the fakes.
func TestDecode(t *testing.T) {
	const acceleration, gyro = "\x08\x00\xF8\x00\x04\x00", "\x00\xA4\xFF\x5C\x06\x68" // 1, -1, 0.5 g; 10, -10, 100 °/s
	for model, raw := range map[*chip.Model]string{
		&icm42688.Model: acceleration + gyro,
		&mpu6050.Model:  acceleration + "\x12\x34" + gyro,
		&bno055.Model: "\xD5\x03\x2B\xFC\xEA\x01" + "magnet" + "\x9D\x00\x63\xFF\x23\x06" + "angles" +
			"\x00\x20\x00\xE0\x00\x20\x00\x20",
	} {
		m, ok := model.Decode([]byte(raw))
		accelerationError := m.Acceleration.Sub(geom.Vec{X: 9.807, Y: -9.807, Z: 4.903}).Norm()
		gyroError := m.Gyro.Sub(geom.Vec{X: 0.1745, Y: -0.1745, Z: 1.7453}).Norm()
		wrongAttitude := model.Fuses && m.Orientation != (geom.Quat{W: 0.5, X: -0.5, Y: 0.5, Z: 0.5})
		if !ok || len(raw) != model.Size || accelerationError > 0.01 || gyroError > 0.001 || wrongAttitude {
			t.Errorf("%s: %+v, %t", model.Name, m, ok)
		}
		if _, ok := model.Decode(make([]byte, model.Size)); ok {
			t.Errorf("%s: zeros pass for a sample", model.Name)
		}
	}
}

func TestTheBNO055IsStartedInOrder(t *testing.T) {
	var clk clock.Virtual
	record := &i2ctest.Record{Bus: chip.NewFake(&clk, bno055.Silicon, 0x29)}
	u, err := chip.Open(&clk, chip.Config{Model: &bno055.Model, Registers: chip.OnI2C(record, 0x29)})
	if err != nil || !errors.Is(u.Latest(new(bus.Sample)), hal.ErrTimeout) {
		t.Fatalf("a chip that measures nothing gave a sample, or %v", err)
	}
	var writes string
	for _, op := range record.Ops {
		if len(op.R) == 0 {
			writes += string(op.W)
		}
	}
	if want := "\x3D\x00\x3F\x20\x3E\x00\x07\x00\x3B\x02\x3F\x00\x3D\x08"; !strings.HasPrefix(writes, want) {
		t.Errorf("wrote % X", writes)
	}
}

func TestAnotherChipIsRefused(t *testing.T) {
	eachChip(t, func(t *testing.T, b *bench) {
		b.Table[b.model.IDRegister] = 0x33
		if _, err := b.open(&b.clock, false); err == nil || !strings.Contains(err.Error(), "identity is 0x33") {
			t.Error(err)
		}
		b.Before = func() error { return errors.New("cut") }
		_, err := b.open(&b.clock, false)
		if err == nil || !strings.Contains(err.Error(), "no "+b.model.Name+" answers") {
			t.Error(err)
		}
	})
}

func TestAFrozenChipRepeatsItselfAndALostOneComesBack(t *testing.T) {
	eachChip(t, func(t *testing.T, b *bench) {
		u := b.start(false)
		b.motion.Gyro.Z = 1
		b.after(20*time.Millisecond, u)
		b.frozen = true
		first, later := b.after(20*time.Millisecond, u), b.after(300*time.Millisecond, u)
		later.At = first.At
		if later != first {
			t.Errorf("a frozen chip went from %v to %v", first, later)
		}
		b.frozen, b.motion.Gyro.Z, b.Table = false, 0, b.PowerOn
		if s := b.after(200*time.Millisecond, u); b.clock.Now()-s.At < 200*time.Millisecond {
			t.Error("a chip that lost power gave a sample")
		}
		if s := b.after(2*time.Second, u); b.clock.Now()-s.At > b.model.Period {
			t.Error("it was not set up again")
		}
	})
}

func TestALostRangeSettingIsWrittenAgain(t *testing.T) {
	var clk clock.Virtual
	silicon, lost := mpu6050.Silicon, 0
	silicon.Locked = func(_ *chip.Table, register byte) bool {
		if register == 0x1B {
			lost++
		}
		return register == 0x1B && lost == 1
	}
	fake := chip.NewFake(&clk, silicon, 0x68)
	clk.Every(time.Millisecond, func(time.Duration) { fake.Feel(chip.Motion{Acceleration: geom.Vec{Z: 9.81}}) })
	_, err := chip.Open(&clk, chip.Config{Model: &mpu6050.Model, Registers: chip.OnI2C(fake, 0x68)})
	if err != nil || fake.Table[0x1B] != 0x18 {
		t.Errorf("the range is %#x: %v", fake.Table[0x1B], err)
	}
}

func TestBorrowingLeavesAChipAsItWas(t *testing.T) {
	eachChip(t, func(t *testing.T, b *bench) {
		if err := b.start(true).Close(); err != nil || b.Table != b.PowerOn {
			t.Errorf("the chip is not as at power-on: %v", err)
		}
		owner := b.start(false)
		b.Table[0xF0] = 1 // a reset would clear it
		err := b.start(true).Close()
		if err != nil || b.Table[0xF0] != 1 || b.clock.Now()-b.after(0, owner).At > b.model.Period {
			t.Errorf("a chip in use was reset: %v", err)
		}
	})
}

func TestAHungTransferDoesNotHoldLatest(t *testing.T) {
	b := &bench{t: t, model: &icm42688.Model, Fake: chip.NewFake(clock.Real{}, icm42688.Silicon, 0)}
	var hang atomic.Bool
	hung, release := make(chan bool), make(chan bool)
	b.Before = func() error {
		if hang.Swap(false) {
			hung <- true
			<-release
		}
		b.Feel(chip.Motion{Acceleration: geom.Vec{Z: 9.81}})
		return nil
	}
	u, err := b.open(clock.Real{}, false)
	if err != nil {
		t.Fatal(err)
	}
	for u.Latest(new(bus.Sample)) != nil {
		time.Sleep(time.Millisecond)
	}
	hang.Store(true)
	<-hung
	var first, second bus.Sample
	if err := errors.Join(u.Latest(&first), u.Latest(&second)); err != nil || first != second {
		t.Errorf("%v then %v: %v", first, second, err)
	}
	close(release)
	if err := u.Close(); err != nil {
		t.Error(err)
	}
}

type bytesConn struct {
	port.Conn
	data []byte
}

func (c *bytesConn) Read(p []byte, _ time.Duration) (int, error) {
	n := copy(p, c.data)
	c.data = c.data[n:]
	if n == 0 {
		return 0, hal.ErrTimeout
	}
	return n, nil
}

type stopped struct{ hal.Robot }

func (stopped) Read(s *hal.State) error {
	*s = hal.State{Faults: hal.FaultEmergencyStop}
	return nil
}

// After any noise, the feed finds the next frame.
func FuzzFeed(f *testing.F) {
	frame := (&chip.Feeder{Bench: bus.NewBench(stopped{}, &hal.Description{})}).Tick(0, nil)
	f.Add(frame[:20])
	f.Add([]byte("\xA5\x01\xA5"))
	f.Fuzz(func(t *testing.T, noise []byte) {
		var clk clock.Virtual
		conn := &bytesConn{data: append(noise[:min(len(noise), 4096):min(len(noise), 4096)], frame...)}
		if !chip.NewFeed(conn, &clk, chip.NewFake(&clk, mpu6050.Silicon, 0)).Pressed() {
			t.Error("the frame was lost")
		}
	})
}
