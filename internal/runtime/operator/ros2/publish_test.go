package ros2

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/dds/ddstest"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

// spoil changes each tick's input.
type spoil func(*control.Input)

func (f spoil) Poll(in *control.Input) { f(in) }

func (r *rig) spoil(f spoil) { r.session.Loop.Operators = append(r.session.Loop.Operators, f) }

// settle lets the last tick's messages arrive.
func (r *rig) settle() { r.session.Clock.SleepUntil(r.session.Clock.Now() + r.session.Period()/2) }

func TestEachTicksStateIsPublished(t *testing.T) {
	r := newRig(t, Options{Namespace: "/a"}, nil)
	r.spoil(func(in *control.Input) { in.State.Has, in.State.Voltage = hal.HasVoltage|hal.HasTorque, 27.5 })
	joints, imus := r.subscriber(jointStateType.on("/a/joint_states")), r.subscriber(imuType.on("/a/imu/data"))
	batteries := r.subscriber(batteryStateType.on("/a/battery_state"))
	r.walk()
	r.settle()
	joints.count, batteries.count = 0, 0
	state := r.run(2*time.Second, nil).In.State
	r.settle()
	if joints.count != 100 || batteries.count != 2 {
		t.Errorf("%d joint states and %d battery states in 2 s", joints.count, batteries.count)
	}

	_, d := joints.body()
	for i := range d.Count(1) {
		if name := string(d.Text()); name != r.session.Robot.Joints[i].Name {
			t.Errorf("joint %d is %s", i, name)
		}
	}
	for _, want := range [][hal.MaxJoints]float32{state.Position, state.Velocity, state.Torque} {
		var got [hal.MaxJoints]float32
		for i := range d.Count(8) {
			got[i] = float32(d.Float64())
		}
		if got != want {
			t.Errorf("published %v, want %v", got, want)
		}
	}

	frame, d := imus.body()
	xyz, w := decodeVector(d), d.Float64()
	d.Bytes(9 * 8)
	gyro := decodeVector(d).Narrow()
	d.Bytes(12 * 8)
	want := geom.Q(state.Quaternion)
	turned := xyz.Sub(geom.Vec{X: want.X, Y: want.Y, Z: want.Z}).Norm() + math.Abs(w-want.W)
	if frame != r.session.Robot.Bodies[0].Name || turned > 1e-6 || gyro != state.Gyro || d.Float64() != notMeasured {
		t.Errorf("the IMU is in %q at %v %v, turning at %v", frame, w, xyz, gyro)
	}
	_, d = batteries.body()
	if volts, celsius := d.Float32(), d.Float32(); volts != 27.5 || !math.IsNaN(float64(celsius)) {
		t.Errorf("the battery has %v V and %v °C", volts, celsius)
	}

	r.spoil(func(in *control.Input) { in.Link = control.LinkTimeout })
	r.run(time.Second, nil)
	if joints.count != 100 {
		t.Error("old states were published again")
	}
}

func TestOdometryFollowsAWalkRoundACorner(t *testing.T) {
	r := newRig(t, Options{}, nil)
	joystick, odometry := r.publisher(velocityTopic), r.subscriber(odometryType.on("/odom"))
	var truth geom.Vec
	r.spoil(func(in *control.Input) {
		rotation := geom.Q(in.State.Quaternion).Mat()
		truth = truth.Add(rotation.Apply(geom.Widen(in.State.LinearVelocity)).Scale(r.session.Period().Seconds()))
		if in.Time == time.Second {
			in.State.Quaternion = [4]float32{}
		}
	})
	r.run(time.Second, nil)
	r.walk()
	r.run(5*time.Second, func() { joystick.steer(false, 0.4, 0, 0.4) })
	_, d := odometry.body()
	d.Text()
	got := decodeVector(d)
	truth.Z = 0
	if truth.Y < 0.8 || !(got.Sub(truth).Norm() < 0.15*truth.Norm()) {
		t.Errorf("the odometry says %v, and the simulator %v", got, truth)
	}
}

// describe puts diagnostics into a line for each status.
func describe(h *heard) string {
	var b strings.Builder
	_, d := h.body()
	for range d.Count(1) {
		fmt.Fprintf(&b, "%d %s: %s (%s)", d.Uint8(), d.Text(), d.Text(), d.Text())
		for range d.Count(1) {
			fmt.Fprintf(&b, " %s=%s", d.Text(), d.Text())
		}
		b.WriteString("\n")
	}
	return b.String()
}

func TestDiagnostics(t *testing.T) {
	r := newRig(t, Options{Namespace: "/a"}, nil)
	diagnostics := r.subscriber(diagnosticArrayType.on("/diagnostics"))
	modes := r.publisher(stringType.on("/a/trot/mode"))
	expect := func(after time.Duration, phrases ...string) {
		t.Helper()
		r.run(after, nil)
		for _, phrase := range phrases {
			if got := describe(diagnostics); !strings.Contains(got, phrase) {
				t.Errorf("no %q in:\n%s", phrase, got)
			}
		}
	}
	expect(time.Second, "0 a/trot: mode: passive (demo) policy=demo fault=none",
		"0 a/trot: loop: ok", "0 a/trot: ros: ok")
	modes.say("stand")
	expect(time.Second, "1 a/trot: ros: /a/trot/mode may only stop")
	r.walk()
	expect(2*time.Second, "mode: policy", "0 a/trot: ros: ok")
	r.spoil(func(in *control.Input) { in.State.Motor[1] = hal.MotorTooHot })
	expect(moment, "2 a/trot: mode: damping", "fault=motor_error",
		"subject="+r.session.Robot.Joints[1].Name+" detail=too hot")
	r.spoil(func(in *control.Input) { in.Link = control.LinkDown })
	expect(time.Second, "2 a/trot: loop: the robot does not answer")
}

func TestEachDistributionIsToldOfTheNode(t *testing.T) {
	r := newRig(t, Options{Namespace: "/a"}, nil)
	humble := dds.Topic{Name: graphTopic.Name, Type: graphTopic.Type}
	for idSize, topic := range map[int]dds.Topic{24: humble, 16: graphTopic} {
		d := cdr.Decode(r.subscriber(topic).payload)
		d.Bytes(idSize)
		nodes, namespace, name := d.Uint32(), string(d.Text()), string(d.Text())
		readers, writers := len(d.Bytes(idSize*d.Count(idSize)))/idSize, len(d.Bytes(idSize*d.Count(idSize)))/idSize
		if nodes != 1 || namespace != "/a" || name != "trot" || readers != 3 || writers != 5 || d.Left() != 0 {
			t.Errorf("ids of %d: %d nodes, %s/%s with %d readers and %d writers",
				idSize, nodes, namespace, name, readers, writers)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	r := newRig(t, Options{AllowArming: true}, recordtest.Recurrent())
	r.spoil(func(in *control.Input) { in.State.Has |= hal.HasVoltage; in.State.Voltage = 28 })
	modes, goals := r.publisher(modeTopic), r.publisher(goalTopic)
	joystick := r.publisher(twistStampedType.on("/cmd_vel"))
	r.publisher(stringType.on("/cmd_vel"))
	var all []*heard
	for _, topic := range []dds.Topic{
		jointStateType.on("/joint_states"), imuType.on("/imu/data"), odometryType.on("/odom"),
		batteryStateType.on("/battery_state"), diagnosticArrayType.on("/diagnostics"), graphTopic,
	} {
		all = append(all, r.subscriber(topic))
	}
	chatter := func() {
		goals.supply(0, 1, 2)
		goals.supply(0, 1)
		joystick.steer(true, 0.1, 0, 0)
		joystick.say("short")
		modes.say("jump")
	}
	allocations := ddstest.Allocations(func() {
		for _, word := range [...]string{"stand", "walk", "stop", "clear"} {
			modes.say(word)
			r.run(3200*time.Millisecond, chatter)
		}
	})
	if allocations > 0 {
		t.Errorf("%d allocations", allocations)
	}
	for i, h := range all {
		if h.count == 0 {
			t.Errorf("subscriber %d heard nothing", i)
		}
	}
}
