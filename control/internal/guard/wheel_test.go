package guard

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
)

func TestAWheelsReadingsMayBeLarge(t *testing.T) {
	for _, c := range []struct {
		joint        hal.Joint
		rated        float32
		angle, speed float32
		want         string
	}{
		{wheel, 20, 1e7, 99, ""}, {wheel, 20, 0, 101, "the speed of wheel"}, {wheel, 20, inf, 0, "the angle of wheel"},
		{wheel, 100, 0, -149, ""}, {wheel, 100, 0, -151, "the speed of wheel"}, {leg, 100, 0, 101, "the speed of leg"},
	} {
		st := goodState()
		c.joint.MaxVelocity, st.Position[0], st.Velocity[0] = c.rated, c.angle, c.speed
		if got, _ := NewSensors([]hal.Joint{c.joint}, 100).Implausible(st); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAWheelsEncoder(t *testing.T) {
	wrapped := func(now float32) float32 { return float32(math.Remainder(30*float64(now), 2*math.Pi)) }
	for _, c := range []struct {
		name  string
		angle func(now float32) float32
		speed float32
		bad   bool
	}{
		{"rolling", func(now float32) float32 { return 30 * now }, 30, false},
		{"wrapping at each turn", wrapped, 30, false},
		{"too far on for a float32", func(now float32) float32 { return 3e7 + 2*now }, 2, false},
		{"frozen", func(float32) float32 { return 1000 }, 12, true},
		{"a speed that reads 0", func(now float32) float32 { return 12 * now }, 0, true},
	} {
		for _, period := range periods {
			// The leg after the wheel is judged as ever.
			e, st := NewEncoders([]hal.Joint{wheel, leg}), goodState()
			found := firstTime(period, func(now float32) bool {
				st.Position[0], st.Velocity[0] = c.angle(now), c.speed
				frozen, slipping := e.Follow(st, true, period, 50*time.Millisecond)
				return frozen != "" || slipping.What != ""
			})
			if c.bad && found > 300*time.Millisecond || !c.bad && found != never {
				t.Errorf("%s, every %v: found after %v", c.name, period, found)
			}
			st.Velocity[1] = 5
			legFrozen := func(float32) bool {
				st.Position[0] += c.speed * Seconds(period)
				frozen, _ := e.Follow(st, true, period, 50*time.Millisecond)
				return frozen == "the angle of leg"
			}
			if !c.bad && firstTime(period, legFrozen) == never {
				t.Errorf("%s hides a frozen leg", c.name)
			}
		}
	}
}

func TestAWheelsSpeedMayChangeFast(t *testing.T) {
	for _, c := range []struct {
		name                   string
		was, now, sent, torque float32
		jumped                 bool
	}{
		{"reversed in the air", -30, 30, 30, 0, false},
		{"the other way", 30, -30, -30, 0, false},
		{"landing", 50, 0, 50, 0, false},
		{"landing backward", -50, 0, -50, 0, false},
		{"spun up by a torque", 10, 60, 0, 5, false},
		{"spun backward", 10, -60, 0, -5, false},
		{"backward against the torque", 10, -60, 0, 5, true},
		{"against the torque", 10, 60, 0, -5, true},
		{"a bump", 10, 45, 10, 0, false},
		{"far past its target", 10, 55, 10, 0, true},
		{"far the other way", 10, -45, 10, 0, true},
	} {
		e, st := NewEncoders([]hal.Joint{wheel, leg}), goodState()
		var sent hal.Command
		st.Velocity[0] = c.was
		e.Trust(st)
		st.Position[0], st.Velocity[0], sent.Velocity[0], sent.Torque[0] = -25, c.now, c.sent, c.torque
		if doubt := e.Jump(st, &sent, tick, tick, Jumps{0.5, 40}); (doubt.What == "the speed of wheel") != c.jumped ||
			!c.jumped && doubt.What != "" {
			t.Errorf("%s: %+v", c.name, doubt)
		}
		st.Velocity[1] = 50
		if e.Jump(st, &sent, tick, tick, Jumps{0.5, 40}).What == "" {
			t.Errorf("%s hides a leg's jump", c.name)
		}
	}
}

// onWheels has a hip, a knee and a wheel in each of four legs.
func onWheels() *hal.Description {
	d := &hal.Description{Bodies: []hal.Body{{Parent: -1, Joint: -1}}}
	for hip := 0; hip < 12; hip += 3 {
		d.Joints = append(d.Joints, leg, leg, wheel)
		d.Bodies = append(d.Bodies,
			hal.Body{Joint: hip}, hal.Body{Parent: hip + 1, Joint: hip + 1}, hal.Body{Parent: hip + 2, Joint: hip + 2})
		d.Feet = append(d.Feet, hal.Foot{Body: hip + 3, Wheel: true})
	}
	return d
}

func TestTheAngleThatACommandAsksFor(t *testing.T) {
	travel := NewTravel(onWheels())
	var sent hal.Command
	sent.Position[0], sent.Torque[0], sent.Velocity[2], sent.Torque[2] = 0.5, 2, 6, 2
	travel.rolled[2] = 1e9 // from a long drive
	leg, wheel := travel.target(0, &sent, true, tick), travel.target(2, &sent, true, tick)
	if !near(leg, 0.7) || !near(wheel, 0.2) {
		t.Errorf("the leg is asked for %g, and the wheel for %g", leg, wheel)
	}
}

func TestWhatIsStuckAmongWheelsAndTorques(t *testing.T) {
	const sound, dead, jammed = 0, parts, parts + jammedVerdicts - 1
	// Each case changes the second of a part's two ticks. On the first, all is 0 but the wheels' commands.
	type change func(st *hal.State, sent *hal.Command)
	// Knees step by torque, with hips that swing; the knee of the last leg, joint 10, moves this far.
	stepping := func(moved float32, more change) change {
		return func(st *hal.State, sent *hal.Command) {
			for hip := 0; hip < 12; hip += 3 {
				st.Position[hip], st.Position[hip+1], sent.Torque[hip+1] = 0.1, 0.6, 6
			}
			st.Position[10] = moved
			more(st, sent)
		}
	}
	nothing := func(*hal.State, *hal.Command) {}
	for _, c := range []struct {
		name         string
		change       change
		after, joint int
		asked        float32
	}{
		{"rolling on still legs", nothing, sound, 0, 0},
		{"legs that sway over rolling wheels", func(st *hal.State, sent *hal.Command) {
			st.Position[1], st.Position[4], st.Position[7], sent.Position[10] = 0.1, 0.1, 0.1, 0.1
		}, sound, 0, 0},
		{"a jammed wheel", func(st *hal.State, _ *hal.Command) { st.Position[5] = 0 }, jammed, 5, 3},
		{"one that is pushed", func(st *hal.State, sent *hal.Command) {
			st.Position[5], sent.Velocity[5], sent.Torque[5] = 0, 0, 4
		}, jammed, 5, 2},
		{"one that is asked for little", func(st *hal.State, sent *hal.Command) {
			st.Position[5], sent.Velocity[5] = 0, 3
		}, sound, 0, 0},
		{"a pivot on two wheels", func(st *hal.State, _ *hal.Command) { st.Position[5], st.Position[11] = 0, 0.9 },
			sound, 0, 0},
		{"steps by torque", stepping(0.6, nothing), sound, 0, 0},
		{"a dead knee", stepping(0, nothing), dead, 10, 0.6},
		{"a leg that rests on its wheel", stepping(0.05, func(st *hal.State, _ *hal.Command) { st.Position[9] = 0.02 }),
			sound, 0, 0},
		{"a jammed knee", stepping(0.05, nothing), jammed, 10, 0.6},
		{"one that follows a speed", stepping(0.05, func(_ *hal.State, sent *hal.Command) {
			sent.Torque[10], sent.Velocity[10], sent.Kd[10] = 1, 2, 2
		}), jammed, 10, 0.5},
		{"one with a torque past its range", stepping(0.05, func(_ *hal.State, sent *hal.Command) {
			sent.Position[10], sent.Kp[10] = 0.7, 20
		}), jammed, 10, 0.7},
	} {
		travel, after := NewTravel(onWheels()), 0
		for part := 1; part <= 10 && after == 0; part++ {
			var st hal.State
			var sent hal.Command
			sent.Velocity = [hal.MaxJoints]float32{2: 12, 5: 12, 8: 12, 11: 12}
			travel.Add(&st, &sent, partTime/2)
			st.Position = [hal.MaxJoints]float32{2: 3, 5: 3, 8: 3, 11: 3}
			c.change(&st, &sent)
			travel.Add(&st, &sent, partTime/2)
			if part < parts {
				continue
			}
			if stuck, found := travel.Verdict(0.14); found {
				after = part
				if stuck.Joint != c.joint || stuck.Dead != (c.after == dead) || !near(stuck.Asked, c.asked) {
					t.Errorf("%s: %+v", c.name, stuck)
				}
			}
		}
		if after != c.after {
			t.Errorf("%s: found after %d parts, want %d", c.name, after, c.after)
		}
		expectRestored(t, travel, NewTravel(onWheels()))
	}
}
