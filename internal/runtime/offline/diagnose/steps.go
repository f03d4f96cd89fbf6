package diagnose

import (
	"math"
	"sort"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// stepTime, in s, is the span over which accelerations are taken. Over less, the speeds' noise swamps them.
	stepTime = 0.02
	// instants is how often within a step the motors' law is worked out.
	instants = 4
)

// step is the time between two states, over which the forces must explain the change of motion.
type step struct {
	from, to *frame
	dt       float64
	// run counts the steps before this one that lead up to it with no gap.
	run int
}

func (s *step) middle() float64 { return s.from.time + s.dt/2 }

// path is how a joint was read to move within a step: a cubic through both angles and both speeds.
type path struct {
	meanAngle, meanSpeed, acceleration float64
	angle, speed                       [instants]float64
}

// heldCommand is the mean command that a motor had during each instant of a step.
type heldCommand [instants]struct{ drive, kp, kd float64 }

// stepsOf lists the steps between the states that can be judged.
func stepsOf(x *excerpt, period float64, usable func(*frame) bool) (steps []step) {
	stride := max(int(math.Round(stepTime/period)), 1)
	for i := stride; i < len(x.frames); i += stride {
		s := step{from: &x.frames[i-stride], to: &x.frames[i]}
		s.dt = s.to.time - s.from.time
		// A tick that was missed or very late leaves too much unseen.
		if math.Abs(s.dt/(float64(stride)*period)-1) > 0.5 || !usable(s.from) || !usable(s.to) {
			continue
		}
		if n := len(steps); n > 0 && steps[n-1].to == s.from {
			s.run = steps[n-1].run + 1
		}
		steps = append(steps, s)
	}
	return steps
}

// spread picks enough steps to sort the suspects by: five stretches of a stride each, from first to last.
func spread(steps []step) (few []step) {
	const stretches, length = 5, 25
	if len(steps) <= stretches*length {
		return steps
	}
	for i := range stretches {
		first := i * (len(steps) - length) / (stretches - 1)
		for n, s := range steps[first : first+length] {
			s.run = min(s.run, n)
			few = append(few, s)
		}
	}
	return few
}

func (s *step) path(joint int, j *hal.Joint) path {
	q0, q1 := float64(s.from.angle[joint]), float64(s.to.angle[joint])
	v0, v1 := float64(s.from.speed[joint]), float64(s.to.speed[joint])
	if j.Unbounded { // a wheel's angle may wrap, or be missing
		q1 = q0 + (v0+v1)/2*s.dt
	}
	at := func(u float64) float64 { return q0 + u*u*(3-2*u)*(q1-q0) + s.dt*u*(1-u)*((1-u)*v0-u*v1) }
	p := path{meanAngle: (q0+q1)/2 + s.dt*(v0-v1)/12, meanSpeed: (q1 - q0) / s.dt, acceleration: (v1 - v0) / s.dt}
	for i := range instants {
		u := float64(i) / instants
		p.angle[i] = at(u + 0.5/instants)
		p.speed[i] = (at(u+1.0/instants) - at(u)) * instants / s.dt
	}
	return p
}

// fillCommands finds what each motor was obeying, by joint and step, if commands take delay to act on average.
// latency is the host's usual share of that; a tick on which it took longer acts so much later.
func fillCommands(commands [][]heldCommand, x *excerpt, steps []step, delay, latency float64) {
	for _, joint := range commands {
		clear(joint)
	}
	acts := func(k int) float64 { return x.frames[k].time + x.frames[k].latency - latency + delay }
	k, last := 0, len(x.frames)-1
	for n := range steps {
		s := &steps[n]
		length := s.dt / instants
		for i := range instants {
			now := s.from.time + float64(i)*length
			for end := now + length; now < end; {
				for k < last && acts(k+1) <= now {
					k++
				}
				until := end
				if k < last {
					until = min(end, acts(k+1))
				}
				f := &x.frames[k]
				share := (until - now) / length
				for j := range commands {
					o := &commands[j][n][i]
					o.drive += share * float64(f.drive[j])
					o.kp += share * float64(f.kp[j])
					o.kd += share * float64(f.kd[j])
				}
				now = until
			}
		}
	}
}

// imuReading is what the IMU said at some time, in its own axes.
type imuReading struct {
	attitude           geom.Quat
	gyro, acceleration geom.Vec
}

// imuAt interpolates between frames that were all sensed.
func imuAt(frames []*frame, time float64) imuReading {
	next := sort.Search(len(frames)-1, func(i int) bool { return frames[i].time >= time })
	a, b := frames[max(next-1, 0)], frames[next]
	share := 1.0
	if time < b.time && a != b {
		share = (time - a.time) / (b.time - a.time)
	}
	return imuReading{
		mixAttitudes(a.attitude, b.attitude, share),
		mix(a.gyro, b.gyro, share),
		mix(a.acceleration, b.acceleration, share),
	}
}
