package hardware_test

import (
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

func (r *rig) frontBus() *can.Emulator { return r.noise["front"].Device.(*can.Emulator) }

// nodes are the emulated motors of the front bus.
func nodes[M can.Node](r *rig) (motors []M) {
	for _, n := range r.frontBus().Nodes {
		motors = append(motors, n.(M))
	}
	return motors
}

// eachCANBus also says whether the carrier tells why a bus has failed.
func eachCANBus(t *testing.T, test func(t *testing.T, r *rig, tells bool)) {
	for _, k := range kinds {
		if robot := configtest.Example(t, k.example, k.edits...); robot.Hardware.HasCAN() {
			t.Run(k.name, func(t *testing.T) {
				r := newRig(t, robot)
				r.kind = k.name
				test(t, r, r.Lines[0].Baud == can.SocketCAN.Baud)
			})
		}
	}
}

// wiretap notes the frames that reach a bus.
type wiretap struct{ frames []can.Frame }

func (w *wiretap) Hear(_ time.Duration, f can.Frame) (can.Frame, bool) {
	w.frames = append(w.frames, f)
	return can.Frame{}, false
}

func (*wiretap) Tick(time.Duration) (can.Frame, bool) { return can.Frame{}, false }

func TestTroubleOnACANBusIsNamedAndSafe(t *testing.T) {
	eachCANBus(t, func(t *testing.T, r *rig, tells bool) {
		r.open(hardware.Options{})
		for _, c := range []struct {
			faults can.Faults
			status hal.MotorStatus
		}{
			{can.BusOff, hal.MotorBusOff}, {can.Stalled, hal.MotorQueueStalled},
			{can.SecondProgram, hal.MotorContested},
		} {
			if !tells && c.faults != can.SecondProgram {
				c.status = hal.MotorSilent
			}
			r.arm()
			r.frontBus().SetFaults(c.faults)
			r.runLate(3)
			if s := &r.state; s.Armed || s.Motor[0] != c.status || s.Motor[5] != c.status || s.Motor[6] != hal.MotorOK {
				t.Fatalf("armed %t with motors %v, want %v", s.Armed, s.Motor[:12], c.status)
			}
			r.runLate(3)
			if r.Safe() == (r.kind == "cubemars" && c.faults != can.SecondProgram) { // those have no timeout
				t.Fatalf("when %v, safe is %t", c.status, r.Safe())
			}
			r.frontBus().SetFaults(0)
			r.runLate(52)
			r.confirmRestPose()
			r.run(3, hal.Active)
			r.expect(false, 0)
		}
		r.arm()
	})
}

// runLate is run with Active, on a bus so troubled that a tick may pass its period.
func (r *rig) runLate(ticks int) {
	r.command.Drive = hal.Active
	for range ticks {
		next := r.clock.Now() + period
		if r.Read(&r.state) != nil || r.Write(&r.command) != nil {
			r.t.Fatal("the line is gone")
		}
		r.clock.SleepUntil(next)
	}
}

// The stall begins just before a command. Each tick has its own targets, so what gets through shows what was queued.
func TestAStalledQueueGainsNoStaleTargets(t *testing.T) {
	eachCANBus(t, func(t *testing.T, r *rig, _ bool) {
		tap := new(wiretap)
		r.frontBus().Nodes = append(r.frontBus().Nodes, tap)
		r.open(hardware.Options{}).arm()
		if err := r.Read(&r.state); err != nil {
			t.Fatal(err)
		}
		r.frontBus().SetFaults(can.Stalled)
		for tick := range 25 {
			for i := range 12 {
				r.command.Position[i] += 0.002
			}
			if tick == 0 {
				_ = r.Write(&r.command) // the next tick checks the line
			}
			r.runLate(1)
		}
		r.plant.driven, tap.frames = false, nil
		r.frontBus().SetFaults(0)
		r.clock.SleepUntil(r.clock.Now() + period)
		queued, driven := slices.Clone(tap.frames), r.plant.driven

		// The harmless frames are those of a robot in a fault: damping, and requests to a motor that is silent.
		tap.frames = nil
		for joint := range 6 {
			r.Silence(joint, true)
		}
		r.runLate(3)
		const damiaoProbe = 0x7FF
		harmless := func(f can.Frame) bool { return f.ID == damiaoProbe || slices.Contains(tap.frames, f) }
		stale := slices.DeleteFunc(queued, harmless)
		// The round under way is six frames. These two dialects probe with a target, and obey after their timeout.
		most, obeys := 6, r.kind == "mit" || r.kind == "cubemars"
		if obeys {
			most += 6
		}
		if len(stale) == 0 || len(stale) > most || driven && !obeys || !r.Safe() {
			t.Errorf("%d stale commands were sent; a motor was driven: %t; safe: %t", len(stale), driven, r.Safe())
		}
	})
}

func TestAShortStallIsBorne(t *testing.T) {
	eachCANBus(t, func(t *testing.T, r *rig, _ bool) {
		if r.kind == "mit" {
			return // its timeout is shorter
		}
		r.open(hardware.Options{}).arm()
		r.frontBus().SetFaults(can.Stalled)
		r.runLate(1)
		r.frontBus().SetFaults(0)
		r.command.Position[0] += 0.1
		r.runLate(2)
		r.expect(true, 0)
		near(t, "target", r.plant.command.Position[:], r.command.Position[:], 0.001)
	})
}

func TestOpeningNamesTroubleOnABus(t *testing.T) {
	for faults, want := range map[can.Faults]string{
		can.Stalled: "stalled queue; check the motors' power", can.SecondProgram: "second program",
	} {
		r := newRig(t, configtest.Example(t, "robstride"))
		r.frontBus().SetFaults(faults)
		mentions(t, r.tryOpen(r.robot, hardware.Options{}), `bus "front"`, want)
	}
}

func TestARollCallFindsItsOwnMotorsAndChangesNothing(t *testing.T) {
	eachCANBus(t, func(t *testing.T, r *rig, _ bool) {
		b := r.robot.Hardware.Backend.(*backend.Direct).Buses[0]
		conn := must.Get(r.cables["front"].Dial())
		for _, family := range backend.CANFamilies {
			call := family.RollCall
			if call == nil || b.Carrier().Takes&call.Formats == 0 {
				continue
			}
			var want []int
			if family.Type == b.Type && r.kind != "mit" && r.kind != "cubemars" {
				want = []int{1, 2, 3, 4, 5, 6}
			}
			if got := must.Get(canbus.Scan(conn, &r.clock, b.Carrier(), *call)); !slices.Equal(got, want) {
				t.Errorf("%s finds %v, want %v", family.Type, got, want)
			}
		}
		if r.Drive() != hal.Limp {
			t.Error("a motor was switched on")
		}
	})
}

// BenchmarkRobStrideAt200Hz walks the targets of twelve motors on two SocketCAN buses. It fails if a tick passes 5 ms
// or a reply is missed. read-µs/op is until the state is whole, and bus-µs/op until the command's last reply.
func BenchmarkRobStrideAt200Hz(b *testing.B) {
	const period = 5 * time.Millisecond
	r := newRig(b, configtest.Example(b, "robstride")).open(hardware.Options{Period: period})
	var reading, busy time.Duration
	tick := func(drive hal.Drive) {
		start := r.clock.Now()
		readErr := r.Read(&r.state)
		reading += r.clock.Now() - start
		r.command.Drive = drive
		r.command.Position[start/period%12] += 0.001 * float32(start/period/12%2*2-1)
		if readErr != nil || r.Write(&r.command) != nil || r.state.LinkErrors != 0 {
			b.Fatalf("the tick failed, with %d link errors", r.state.LinkErrors)
		}
		r.clock.SleepUntil(r.clock.Now() + 20*time.Microsecond) // for the command to reach the bus
		for r.frontBus().Due() < start+2*period {
			r.clock.SleepUntil(r.frontBus().Due())
		}
		if r.clock.Now() > start+period {
			b.Fatalf("a tick took %v", r.clock.Now()-start)
		}
		busy += r.clock.Now() - start
		r.clock.SleepUntil(start + period)
	}
	tick(hal.Limp)
	for range 5 {
		tick(hal.Active)
	}
	reading, busy = 0, 0
	b.ReportAllocs()
	for b.Loop() {
		tick(hal.Active)
	}
	r.expect(true, 0)
	b.ReportMetric(float64(reading.Microseconds())/float64(b.N), "read-µs/op")
	b.ReportMetric(float64(busy.Microseconds())/float64(b.N), "bus-µs/op")
}
