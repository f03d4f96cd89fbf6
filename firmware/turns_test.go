//go:build linux

package firmware

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
)

const (
	knee      = 2
	rest      = 0.5
	rotorTurn = 2 * math.Pi / bridge.DefaultGear
)

// idle stays limp for longer than the firmware takes to find the robot still.
func idle(r *devicetest.Rig) { _ = r.Run(30, devicetest.Command(hal.Limp)) }

// moveKnee takes a second.
func moveKnee(r *devicetest.Rig, by float32) {
	for range 50 {
		r.Plant.State.Position[knee] += by / 50
		_ = r.Run(1, devicetest.Command(hal.Limp))
	}
}

func wantTrueKnee(r *devicetest.Rig) {
	r.Helper()
	r.Arm()
	if got, want := r.State.Position[knee], r.Plant.State.Position[knee]; !devicetest.Near(got, want, 1e-4) {
		r.Fatalf("read %g at %g", got, want)
	}
}

func wantLostTurn(r *devicetest.Rig) {
	r.Helper()
	idle(r)
	r.Expect(hal.Active, devicetest.SelfDamps, hal.FaultMotor)
	if r.State.Motor[knee] != hal.MotorLostTurn {
		r.Fatalf("statuses %v", r.State.Motor[:12])
	}
}

// confirmRestPose is the operator, who quits, lays the robot down and starts again.
func confirmRestPose(r *devicetest.Rig) {
	r.Host.Close()
	r.Sleep(time.Second)
	r.Plant.State.Position[knee] = rest
	r.Sleep(time.Second)
	wantTrueKnee(r.Open())
}

func saggingKnee(r *devicetest.Rig, _ *board) {
	idle(r.Open())
	moveKnee(r, rotorTurn)
	idle(r)
	wantTrueKnee(r)
}

func sinkingRobot(r *devicetest.Rig, _ *board) {
	r.Plant.State.Position[knee] += rotorTurn
	moveKnee(r.Open(), -rotorTurn)
	idle(r)
	wantTrueKnee(r)
}

func jointAstray(r *devicetest.Rig, _ *board) {
	position := &r.Plant.State.Position
	position[knee], position[4] = rest+rotorTurn, rest+rotorTurn/2
	idle(r.Open())
	position[knee], position[4] = rest, rest
	idle(r)
	wantTrueKnee(r)
}

func powerCycle(r *devicetest.Rig, b *board) {
	idle(r.Open())
	b.Silence(knee, true)
	moveKnee(r, rotorTurn)
	b.PowerCycle(knee, r.Clock.Now())
	b.Silence(knee, false)
	wantLostTurn(r)

	r.Cable.Unplug() // a session that the host renews by itself confirms nothing
	idle(r)
	r.Cable.Plug()
	wantLostTurn(r)
	confirmRestPose(r)
}

func resetWhileHanging(r *devicetest.Rig, boot devicetest.Boot) {
	idle(r.Open())
	moveKnee(r, rotorTurn)
	r.Device = boot(r)
	wantLostTurn(r)
	confirmRestPose(r)
}
