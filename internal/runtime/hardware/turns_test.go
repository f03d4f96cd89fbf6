package hardware_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

const knee = 2

// confirmRestPose opens the robot anew if its motors need that after a silence, and leaves it damping.
func (r *rig) confirmRestPose() {
	r.t.Helper()
	if r.kind == "m8010" || r.kind == "mixed" || r.kind == "cubemars" || r.kind == "cybergear" {
		r.Close()
		r.open(hardware.Options{}).run(1, hal.Damp)
	}
}

// eachLoserOfTurns runs a test on each kind of motor with one encoder. turn is that of its rotor, at the joint.
func eachLoserOfTurns(t *testing.T, test func(t *testing.T, r *rig, turn float32)) {
	for name, robot := range map[string]*config.Robot{
		"m8010":    configtest.Example(t, "m8010"),
		"cubemars": configtest.Example(t, "mit-can", "dialect: damiao", "dialect: cubemars\n      reduction: 9"),
		"RS01":     configtest.Example(t, "robstride", "RS02", "RS01"),
		"moteus":   configtest.Example(t, "moteus", "reduction: 1", "reduction: 6"),
		"one motor": configtest.Example(t, "mit-can",
			"id: 3, direction: -1, zero_rad: 0.81", "id: 3, direction: -1, zero_rad: 0.81, reduction: 6"),
	} {
		ratio := map[string]float32{"m8010": 6.33, "cubemars": 9, "RS01": 7.75, "moteus": 6, "one motor": 6}[name]
		t.Run(name, func(t *testing.T) { test(t, newRig(t, robot), 2*math.Pi/ratio) })
	}
}

func (r *rig) powerCycle(joint int) { r.EmulatedMotors.(*bus.Bench).PowerCycle(joint, r.clock.Now()) }

// wantTrueAngles checks the readings, and that each target means the same angle at both ends.
func (r *rig) wantTrueAngles() {
	r.t.Helper()
	r.arm()
	near(r.t, "position", r.state.Position[:], r.plant.state.Position[:], 0.001)
	near(r.t, "target", r.plant.command.Position[:], r.command.Position[:], 0.001)
}

func TestAKneeThatSagsBeforeArmingIsFollowed(t *testing.T) {
	eachLoserOfTurns(t, func(_ *testing.T, r *rig, turn float32) {
		r.open(hardware.Options{})
		for range 100 {
			r.plant.state.Position[knee] += turn / 100
			r.run(1, hal.Limp)
		}
		r.wantTrueAngles()
	})
}

func TestAMotorSwitchedOnInAnotherPoseIsFoundFromRest(t *testing.T) {
	eachLoserOfTurns(t, func(_ *testing.T, r *rig, turn float32) {
		r.plant.state.Position[knee] += 2 * turn
		r.powerCycle(knee)
		r.plant.state.Position[knee] -= 2 * turn
		r.open(hardware.Options{}).wantTrueAngles()
	})
}

func TestAMotorThatWasSilentBarsArmingUntilTheRestPoseIsConfirmed(t *testing.T) {
	eachLoserOfTurns(t, func(t *testing.T, r *rig, turn float32) {
		r.open(hardware.Options{}).Silence(knee, true)
		r.run(5, hal.Limp)
		r.plant.state.Position[knee] += turn // so that it reads as before
		r.powerCycle(knee)
		r.Silence(knee, false)
		r.run(50, hal.Limp)
		r.run(5, hal.Active)
		r.expect(false, hal.FaultMotor)
		if r.state.Motor != [hal.MaxJoints]hal.MotorStatus{knee: hal.MotorLostTurn} {
			t.Errorf("the motors are %v", r.state.Motor[:12])
		}
		r.Close()
		r.plant.state.Position[knee] -= turn
		r.open(hardware.Options{}).wantTrueAngles()
	})
}

func TestOneJointAstrayKeepsEveryTurnOpen(t *testing.T) {
	r, turn := newRig(t, configtest.Example(t, "m8010")), float32(2*math.Pi/6.33)
	rest := r.plant.state.Position
	r.plant.state.Position[knee] += turn
	r.plant.state.Position[4] -= turn / 2
	r.open(hardware.Options{}).run(50, hal.Limp)
	r.plant.state.Position = rest
	r.wantTrueAngles()
}

func TestARobotLeftStandingIsDampedUntilItIsStill(t *testing.T) {
	for _, sinking := range []time.Duration{2 * time.Second, 12 * time.Second} { // Open waits for only the first
		// A CAN motor with a timeout goes limp by itself between two runs.
		noTimeout := []string{"motor_timeout_s: 0.1", "accept_no_watchdog: true"}
		for example, edits := range map[string][]string{"m8010": nil, "mit-can": noTimeout} {
			r := newRig(t, configtest.Example(t, example, edits...))
			if example == "mit-can" { // only a motor that was left enabled can damp
				r.open(hardware.Options{}).arm()
				r.Close()
			}
			start, rest := r.clock.Now(), r.plant.state.Position[knee]
			random := rand.New(rand.NewPCG(1, 2))
			var limpAt time.Duration
			damped := false
			r.clock.Every(time.Millisecond, func(now time.Duration) {
				left := max(0, sinking-(now-start))
				r.plant.state.Position[knee] = rest + 0.15*float32(left.Seconds()) + 0.002*float32(random.NormFloat64())
				r.plant.state.Velocity[knee] = 0.05 * float32(random.NormFloat64())
				damped = damped || r.Drive() == hal.Damp
				if limpAt == 0 && damped && r.Drive() == hal.Limp {
					limpAt = now - start
				}
			})
			r.open(hardware.Options{})
			for r.clock.Now()-start < sinking+time.Second {
				r.run(1, hal.Limp)
			}
			if limpAt < sinking || limpAt > sinking+600*time.Millisecond {
				t.Errorf("%s sinks for %v, and went limp after %v", example, sinking, limpAt)
			}
			r.arm()
			near(t, "position", r.state.Position[:], r.plant.state.Position[:], 0.02)
		}
	}
}

func TestOpeningSaysWhichPoseItAssumed(t *testing.T) {
	for example, want := range map[string]bool{"m8010": true, "dynamixel": false, "mit-can": false, "bridge": false} {
		r, note := newRig(t, configtest.Example(t, example)), ""
		r.plant.state.Position[knee] += 0.99 // hanging, which no reading shows
		r.open(hardware.Options{Announce: func(text string) { note += text }})
		if want != (note != "") || want && !strings.Contains(note, "FR_calf_joint -2.73") {
			t.Errorf("%s: the note is %q", example, note)
		}
	}
}

func TestAFileIsAskedForWhatTurnsNeed(t *testing.T) {
	for want, dialect := range map[string]string{
		"has no `reduction`": "dialect: mit",
		"in a fixture":       "dialect: cubemars\n      reduction: 64",
	} {
		r := newRig(t, configtest.Example(t, "mit-can", "dialect: damiao", dialect))
		mentions(t, r.open(hardware.Options{}).warnings, want)
	}
	r := newRig(t, configtest.Example(t, "m8010"))
	unstated := config.Robot{Description: r.robot.Description, Hardware: r.robot.Hardware}
	if err := r.tryOpen(&unstated, hardware.Options{}); err != nil {
		t.Fatal(err)
	}
	mentions(t, r.warnings, "add `rest_pose`")
}
