package guard

import (
	"maps"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
)

// fourLegs has a hip and a knee in each leg, as joints 0 to 7, and then a neck and a tail.
func fourLegs() *hal.Description {
	d := &hal.Description{Bodies: []hal.Body{{Parent: -1, Joint: -1}}}
	for range 10 {
		d.Joints = append(d.Joints, hal.Joint{MaxTorque: 10, MaxVelocity: 30})
	}
	for hip := 0; hip < 8; hip += 2 {
		d.Bodies = append(d.Bodies, hal.Body{Joint: hip}, hal.Body{Parent: hip + 1, Joint: hip + 1})
		d.Feet = append(d.Feet, hal.Foot{Body: hip + 2})
	}
	d.Bodies = append(d.Bodies, hal.Body{Joint: 8}, hal.Body{Joint: 9})
	return d
}

// stride is how far each joint and its target swing, and the body's rate, in one part of a walk.
type stride struct {
	moved, asked [10]float32
	rocking      float32
}

// trot has hips that swing little, and knees that swing far.
func trot() stride {
	swings := [10]float32{0.05, 0.6, 0.05, 0.6, 0.05, 0.6, 0.05, 0.6, 0.6, 0.6}
	return stride{moved: swings, asked: swings, rocking: 0.5}
}

// walkPart adds one part, in two ticks, and returns the verdict if there is one.
func walkPart(t *Travel, s stride) (Stuck, bool) {
	var st hal.State
	var sent hal.Command
	for i := range s.moved {
		st.Position[i], sent.Position[i] = 1, 1
	}
	t.Add(&st, &sent, partTime/2)
	for i := range s.moved {
		st.Position[i] += s.moved[i]
		sent.Position[i] += s.asked[i]
	}
	st.Gyro[1] = s.rocking
	if !t.Add(&st, &sent, partTime/2) {
		return Stuck{}, false
	}
	return t.Verdict(0.14)
}

func TestAJointThatStaysPut(t *testing.T) {
	const sound, dead, jammed = 0, parts, parts + jammedVerdicts - 1
	for _, c := range []struct {
		name         string
		change       func(s *stride, part int)
		after, joint int // the part that finds it
	}{
		{"a sound trot", func(*stride, int) {}, sound, 0},
		{"a dead knee", func(s *stride, _ int) { s.moved[3] = 0.004 }, dead, 3},
		{"a dead hip", func(s *stride, _ int) { s.moved[0] = 0 }, dead, 0},
		{"a hip that is not asked to move", func(s *stride, _ int) { s.moved[0], s.asked[0] = 0, 0.02 }, sound, 0},
		{"hips that are all still", func(s *stride, _ int) { s.moved[0], s.moved[2], s.moved[4] = 0, 0.02, 0.02 },
			sound, 0},
		{"two dead knees", func(s *stride, _ int) { s.moved[1], s.moved[5] = 0.003, 0.001 }, dead, 5},
		{"two the other way round", func(s *stride, _ int) { s.moved[1], s.moved[5] = 0.001, 0.003 }, dead, 1},
		{"a tail has no peers", func(s *stride, _ int) { s.moved[9] = 0 }, sound, 0},
		{"swaying, with no steps", func(s *stride, _ int) { s.moved = [10]float32{1: 0.1, 3: 0.1, 5: 0.1} }, sound, 0},
		{"all dead while the body rocks", func(s *stride, _ int) { s.moved = [10]float32{} }, dead, 0},
		{"all still, and the body too", func(s *stride, _ int) { s.moved, s.rocking = [10]float32{}, 0.1 }, sound, 0},
		{"a jammed knee", func(s *stride, _ int) { s.moved[7] = 0.08 }, jammed, 7},
		{"a leg that rests", func(s *stride, _ int) { s.moved[6], s.moved[7] = 0.01, 0.08 }, sound, 0},
		{"a jam in a leg that steps short", func(s *stride, _ int) { s.moved[6], s.moved[7] = 0.015, 0.08 }, jammed, 7},
		{"a hip that leaves a turn to the others", func(s *stride, _ int) {
			s.moved[0], s.moved[2], s.moved[4], s.moved[6], s.asked[0] = 0.02, 0.3, 0.3, 0.3, 0.3
		}, sound, 0},
		{"a shuffle on the spot", func(s *stride, _ int) {
			s.moved[1], s.moved[3], s.moved[5], s.moved[7] = 0.19, 0.19, 0.19, 0.01
		}, sound, 0},
		{"a lazy knee", func(s *stride, _ int) { s.moved[7] = 0.09 }, sound, 0},
		{"a knee that is asked for less", func(s *stride, _ int) { s.moved[7], s.asked[7] = 0.07, 0.2 }, sound, 0},
		{"a knee that is asked for little", func(s *stride, _ int) { s.moved[7], s.asked[7] = 0.01, 0.14 }, sound, 0},
		{"a hip whose peers do little", func(s *stride, _ int) { s.moved[0], s.asked[0] = 0.006, 0.6 }, sound, 0},
		{"one wild leg", func(s *stride, _ int) { s.moved[1], s.moved[7] = 3, 0.1 }, sound, 0},
		{"a jam that slips once",
			func(s *stride, part int) { s.moved[7] = [...]float32{0.01, 0.25, 0.01, 0.01}[part%4] }, jammed, 7},
		{"a leg that sits out some steps", func(s *stride,
			part int) {
			s.moved[7] = [...]float32{0.6, 0.01, 0.01, 0.01, 0.01, 0.01}[part%6]
		}, sound, 0},
		{"one step to catch a shove", func(s *stride, part int) {
			s.moved[7] = 0
			if part != 2 {
				s.moved = [10]float32{1: 0.01}
			}
		}, sound, 0},
	} {
		travel, after := NewTravel(fourLegs()), 0
		for part := 1; part <= 15 && after == 0; part++ {
			s := trot()
			c.change(&s, part)
			stuck, found := walkPart(travel, s)
			if !found {
				continue
			}
			after = part
			if stuck.Joint != c.joint || stuck.Dead != (c.after == dead) || !near(stuck.Asked, s.asked[c.joint]) {
				t.Errorf("%s: %+v", c.name, stuck)
			}
		}
		if after != c.after {
			t.Errorf("%s: found after %d parts, want %d", c.name, after, c.after)
		}
		travel.Add(goodState(), &hal.Command{}, tick)
		expectRestored(t, travel, NewTravel(fourLegs()))
	}
}

func TestEachWalkIsJudgedAfresh(t *testing.T) {
	travel, jam := NewTravel(fourLegs()), trot()
	jam.moved[7] = 0.05
	for walk := range 2 {
		travel.Reset()
		for part := range parts + jammedVerdicts - 2 {
			if _, found := walkPart(travel, jam); found {
				t.Fatalf("walk %d: a verdict after %d parts", walk, part+1)
			}
		}
	}
}

func TestTheFirstVerdictComesAfterTwoSecondsAtAnyRate(t *testing.T) {
	for _, period := range periods {
		travel, st, sent := NewTravel(fourLegs()), goodState(), &hal.Command{}
		got := firstTime(period, func(float32) bool { return travel.Add(st, sent, period) })
		// Each part is a whole number of ticks.
		expectTime(t, "the verdict", got, 2*time.Second, parts*period)
	}
}

func TestAJointThatMovesOnlyNowAndThenIsNotDead(t *testing.T) {
	for _, shift := range []float32{0.01, -0.01} {
		travel, s := NewTravel(fourLegs()), trot()
		s.moved[0] = shift
		walkPart(travel, s)
		s.moved[0] = 0
		for range parts - 1 {
			if stuck, found := walkPart(travel, s); found {
				t.Errorf("after a shift of %g: %+v", shift, stuck)
			}
		}
	}
}

func TestAKneeAndAThighAreEachOthersWitness(t *testing.T) {
	const hip, thigh, knee = 0, 1, 2
	leg := &hal.Description{
		Joints: make([]hal.Joint, 3), Feet: []hal.Foot{{Body: 3}},
		Bodies: []hal.Body{{Parent: -1, Joint: -1}, {Joint: hip}, {Parent: 1, Joint: thigh}, {Parent: 2, Joint: knee}},
	}
	if got := NewTravel(leg).neighbour; !maps.Equal(got, map[int]int{knee: thigh, thigh: knee}) {
		t.Errorf("got %v", got)
	}
}
