package flaw

import (
	"time"

	"github.com/trotrt/trot/internal/yamlfile"
)

// Section is the key, in robot.yaml and in a scenario, that holds a Set.
const Section = "simulated_flaws"

// key is one entry of that section. Reading and writing both go by the table in keys.
type key interface {
	name() string
	// read takes a value that is present.
	read(n *yamlfile.Node, joints []string)
	// text is the value as YAML, or "" for no flaw.
	text(joints []string) string
}

type named string

func (n named) name() string { return string(n) }

type delayKey struct {
	named
	value *time.Duration
}

// numberKey is a field that is zero for no flaw.
type numberKey struct {
	named
	value     *float64
	low, high float64
}

type jointKey struct {
	named
	values    *PerJoint
	low, high float64
}

type vectorKey struct {
	named
	value *[3]float64
	most  float64
}

type (
	noiseKey struct{ numberKey }
	swapsKey struct {
		named
		pairs *[][2]string
	}
)

const (
	signKey       = "joint_sign"
	fullTorqueKey = "full_torque_speed_rad_s"
)

// keys has bounds that take in any real robot. Where they can, they refuse a value in the wrong unit.
func (s *Set) keys() []key {
	keys := []key{delayKey{"command_delay_s", &s.CommandDelay}, delayKey{"imu_delay_s", &s.IMUDelay}}
	for _, k := range s.jointKeys() {
		keys = append(keys, k)
	}
	return append(keys,
		swapsKey{"joints_swapped", &s.JointsSwapped},
		vectorKey{"imu_mounting_deg", &s.IMUMounting, 360},
		numberKey{"gyro_scale", &s.GyroScale, 0.001, 1000},
		noiseKey{numberKey{"noise", &s.Noise, 0, 1000}},
		numberKey{"payload_kg", &s.Payload, 0, 1000},
		vectorKey{"payload_offset_m", &s.PayloadOffset, 2},
		numberKey{"floor_friction", &s.FloorFriction, 0.001, 5},
	)
}

func (s *Set) jointKeys() []jointKey {
	return []jointKey{
		{"gain", &s.Gain, 0, 1000},
		{"kd_gain", &s.KdGain, 0, 1000},
		{"weak_motor_nm", &s.WeakMotor, 0.001, 10000},
		{fullTorqueKey, &s.FullTorqueSpeed, 0, 1000},
		{"no_load_speed_rad_s", &s.NoLoadSpeed, 0.1, 1000},
		{"joint_friction_nm", &s.JointFriction, 0, 1000},
		{"backlash_rad", &s.Backlash, 0, 0.5},
		{signKey, &s.JointSign, -1, 1},
		{"joint_offset_rad", &s.JointOffset, -7, 7},
	}
}
