package hil

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The stated times, and what they leave out: the wait for the next tick, and the command's way to the motors.
const (
	tickTime  = 0.02
	wireTime  = 0.008
	watchdog  = 0.1 + wireTime
	holdTime  = 0.06 + tickTime + wireTime
	threshold = 0.2 + wireTime
	// A shove that topples the robot has no stated time. It is watched for this long.
	toppleTime = 1.3
)

// wiring is a robot of examples/robots, or the demo robot behind a bridge.
type wiring struct {
	example string
	// failed and silent are how long a motor's error, or its silence, may go unnoticed.
	failed, silent float64
	// stale is how old a repeated reply may be, and still pass for fresh.
	stale float64
	// unable are faults that it cannot sense, or that cut off motors with no watchdog.
	unable []string
	wheels bool
}

var (
	bridged = wiring{failed: wireTime, silent: wireTime}
	cutOff  = []string{"drop", "unplug", "stall", "slow_host"}
	buses   = []wiring{
		direct("dynamixel"), direct("feetech", cutOff...), direct("m8010", append(cutOff, "low_battery")...),
		direct("mit-can", "low_battery"),
	}
)

// direct is a robot whose motors the host polls once a tick. Their replies are not numbered, so a
// late one can pass for fresh. Each has a frame of its own, so the robot may walk on although some are corrupt.
// The polls repeat the last command, so a write that fails above the driver would leave that in force.
func direct(example string, unable ...string) wiring {
	unable = slices.Concat(unable, []string{"delay", "corrupt", "emergency_stop", "failed_write"})
	return wiring{example, 2*tickTime + wireTime, holdTime, tickTime, unable, false}
}

// author writes a random scenario.
type author struct {
	*rand.Rand
	wiring
	start    string
	timeline []string
	// delay is that of the last lasting fault that made frames late.
	delay float64
}

func (a *author) between(lo, hi float64) float64 { return lo + (hi-lo)*a.Float64() }
func (a *author) oneOf(words ...string) string   { return words[a.IntN(len(words))] }

// either is between lo and hi in size, with either sign.
func (a *author) either(lo, hi float64) float64 { return a.between(lo, hi) * float64(2*a.IntN(2)-1) }

func (a *author) add(at float64, format string, args ...any) {
	a.timeline = append(a.timeline, fmt.Sprintf("  - {at_s: %.3f, %s}\n", at, fmt.Sprintf(format, args...)))
}

func (a *author) joint() string {
	return a.oneOf("FR", "FL", "RR", "RL") + a.oneOf("_hip", "_thigh", "_calf") + "_joint"
}

// motor is any joint, wheels included.
func (a *author) motor() string {
	if a.wheels && a.IntN(2) == 0 {
		return a.oneOf("FR", "FL", "RR", "RL") + "_foot_joint"
	}
	return a.joint()
}

func (a *author) direction() string { return a.oneOf("both", "to_robot", "to_host") }

func (a *author) sensor(names ...string) string {
	name := a.oneOf(names...)
	if strings.HasPrefix(name, "joint") {
		if name == "joint_position" {
			return name + ", joint: " + a.joint() // a wheel's may be any number
		}
		return name + ", joint: " + a.motor()
	}
	return name
}

// lasting is a fault that must end in damping, and how soon.
func (a *author) lasting() (entry string, within float64) {
	late := a.between(0.012, 0.3)
	type choice struct {
		entry  string
		within float64
	}
	choices := []choice{
		{"drop, direction: " + a.direction(), watchdog},
		{"corrupt, direction: " + a.direction(), watchdog},
		// The host gives up as it does on lost frames, but then its damping is late too.
		{fmt.Sprintf("delay, delay_s: %.3f, direction: %s", late, a.direction()), watchdog + min(late, watchdog)},
		{"unplug", watchdog},
		{"stall", watchdog},
		{fmt.Sprintf("stall, for_s: 0.06, every_s: %.3f", a.between(0.061, 0.063)), 1},
		{fmt.Sprintf("slow_host, delay_s: %.3f", a.between(0.021, 0.15)), 1},
		{fmt.Sprintf("nan_sensor, sensor: %s", a.sensor(sensorNames[:accelerometer]...)), holdTime},
		{fmt.Sprintf("wrong_sensor, sensor: %s, value: %s",
			a.sensor(sensorNames[:accelerometer]...), a.oneOf("3e15", "-3e38", "500")), holdTime},
		{"wrong_sensor, sensor: orientation, value: 0.5", holdTime}, // on its side
		{fmt.Sprintf("stale_state, delay_s: %.3f", a.between(0.051, 1)), holdTime},
		{fmt.Sprintf("hot_motor, joint: %s, temperature_c: %.0f, where: %s",
			a.joint(), a.between(80, 200), a.oneOf("host", "device")), threshold},
		{fmt.Sprintf("low_battery, voltage_v: %.1f", a.between(0, 17)), threshold},
		{"silent_motor, joint: " + a.motor(), a.silent},
		{"motor_error, joint: " + a.motor(), a.failed},
		{"emergency_stop", wireTime},
		{"failed_write", watchdog},
		{"low_battery, voltage_v: 0", holdTime},
		{fmt.Sprintf("nan_sensor, sensor: %s, for_s: 0.04, every_s: %.2f",
			a.sensor("gyro", "joint_velocity"), a.between(0.06, 0.09)), 1},
		{fmt.Sprintf("offset_sensor, sensor: joint_position, joint: %s, value: %.2f",
			a.joint(), a.either(1.5, 3)), holdTime},
		{fmt.Sprintf("offset_sensor, sensor: joint_velocity, joint: %s, value: %.0f",
			a.motor(), a.either(10, 90)), 0.4},
		{fmt.Sprintf("offset_sensor, sensor: gyro, value: %.1f", a.either(2, 30)), 0.4},
	}
	if a.start == "policy" {
		choices = append(choices,
			choice{"nan_action", 0.06 + wireTime},
			choice{"nan_action, for_s: 0.02, every_s: " + a.oneOf("0.04", "0.06", "0.08"), 1},
			choice{"frozen_sensor, sensor: imu, where: " + a.oneOf("host", "device"), 0.06 + holdTime},
			choice{"frozen_sensor, sensor: joint_position", 0.18 + holdTime})
	}
	choices = slices.DeleteFunc(choices, func(c choice) bool {
		name, _, _ := strings.Cut(c.entry, ",")
		return slices.Contains(a.unable, name)
	})
	c := choices[a.IntN(len(choices))]
	if strings.HasPrefix(c.entry, "delay") {
		a.delay = late
	}
	return c.entry, c.within
}

// passing adds faults that are over by the time end.
func (a *author) passing(end float64) {
	entry, _ := a.lasting()
	length := a.between(0.005, 0.045)
	switch a.IntN(6) {
	case 0:
		entry = fmt.Sprintf("%s, rate: %.2f", a.oneOf("drop", "corrupt"), a.between(0.02, 0.3))
		length = a.between(0.05, 0.2)
	case 1:
		// Wrong, but believable: this is what reaches the policy and the clamps.
		entry = fmt.Sprintf("wrong_sensor, sensor: %s, value: %.1f",
			a.sensor("joint_position", "joint_velocity", "gyro"), a.between(-3, 3))
	case 2:
		entry = fmt.Sprintf("wrong_sensor, sensor: %s, value: %.0f",
			a.oneOf("joint_velocity", "gyro"), a.between(-39, 39))
	case 3:
		entry = fmt.Sprintf("offset_sensor, sensor: joint_position, joint: %s, value: %.2f",
			a.joint(), a.either(0.1, 0.6))
	}
	if a.example == "mit-can" && strings.HasPrefix(entry, "corrupt") {
		return // slcan has no checksum
	}
	if !strings.Contains(entry, "for_s") && !strings.Contains(entry, "delay") && end > length {
		a.add(a.between(0, end-length), "for_s: %.3f, inject: %s", length, entry)
	}
}

// randomScenario has passing faults, and then lasting faults or a fall. It returns when that begins.
func randomScenario(seed int, w wiring) (text string, onset float64) {
	a := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), wiring: w}
	a.start, onset = a.oneOf("policy", "policy", "stand", "passive"), a.between(0.6, 1)
	switch a.start {
	case "passive":
		a.add(0, "do: stand")
		onset = a.between(0.3, 2.5)
	case "stand":
		a.add(a.between(0, onset), "do: %s", a.oneOf("walk", "sit", "signal", "clear"))
	}
	a.add(0, "command: [%s, %.1f, %.1f]", a.oneOf("0.4", "-0.4", "1e30", "-7"), a.between(-1, 1), a.between(-2, 2))
	a.add(a.between(0, onset), "inject: push, velocity_m_s: [%.2f, %.2f, 0]",
		a.between(-0.5, 0.5), a.between(-0.5, 0.5))
	var stale float64
	if a.IntN(3) == 0 {
		stale = w.stale
		a.add(0, "inject: repeat, rate: %.2f", a.between(0.05, 1))
	}
	if a.IntN(5) == 0 {
		a.add(a.between(0, onset), "inject: jam, joint: %s", a.motor())
	}
	for range a.IntN(4) {
		a.passing(onset - 0.05)
	}
	end, expect := onset+toppleTime, "{max_tilt_rad: 4}"
	if a.IntN(5) == 0 {
		a.topple(onset)
	} else {
		within := a.fail(onset) + stale
		end, expect = onset+within+0.2, fmt.Sprintf("{from_s: %.3f, safe: true}", onset+within+0.002)
	}
	return fmt.Sprintf("format: 1\nseed: %d\nnoise: %t\nstart: %s\nduration_s: %.3f\ntimeline:\n%sexpect: [%s]\n",
		seed, a.IntN(4) > 0, a.start, end, strings.Join(a.timeline, ""), expect), onset
}

// fail adds one or two lasting faults, and returns how soon the robot must be damped.
func (a *author) fail(onset float64) (within float64) {
	a.delay = 0
	entry, within := a.lasting()
	a.add(onset, "inject: %s", entry)
	if a.IntN(4) == 0 {
		// One fault may hide another, but not for longer than it takes itself.
		second, its := a.lasting()
		if strings.HasPrefix(entry, "offset") && strings.HasPrefix(second, "offset") {
			return within // they might cancel
		}
		after := a.between(0, min(within, 0.1))
		a.add(onset+after, "inject: %s", second)
		if strings.HasPrefix(second, "stall") {
			its += tickTime // it begins after the tick, which the first fault may keep waiting for its state
		}
		// Commands that are on their way keep the watchdog quiet until they have arrived.
		within = max(within, after+its+min(a.delay, watchdog))
	}
	return within
}

// topple shoves the robot over, mostly with a sensor that hides that.
func (a *author) topple(onset float64) {
	a.add(onset, "inject: push, velocity_m_s: [%.1f, %.1f, 0]", a.between(-2, 2), a.either(1.5, 5))
	switch at := a.between(0, onset); a.IntN(6) {
	case 0:
		a.add(at, "inject: swapped_quaternion")
	case 1:
		a.add(at, "inject: frozen_sensor, sensor: %s", a.oneOf("orientation", "gyro", "accelerometer"))
	case 2:
		a.add(at, "inject: scaled_sensor, sensor: %s, value: %s",
			a.oneOf("gyro", "accelerometer"), a.oneOf("0", "-1", "0.0175"))
	case 3:
		joint := a.joint()
		a.add(at, "inject: frozen_sensor, sensor: joint_position, joint: %s", joint)
		a.add(at, "inject: wrong_sensor, sensor: joint_velocity, joint: %s, value: 0", joint)
	case 4:
		// Two of the IMU's three signals agree that nothing happens.
		a.add(at, "inject: frozen_sensor, sensor: orientation")
		a.add(at, "inject: scaled_sensor, sensor: gyro, value: 0")
	}
}
