package config

import (
	"math"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/yamlfile"
)

// readSafety applies robot.yaml's `safety` section to limits.
func readSafety(n *yamlfile.Node, l control.Limits) control.Limits {
	var keys []string
	key := func(name string) *yamlfile.Node {
		keys = append(keys, name)
		return n.Get(name)
	}
	number := func(name string, v *float32) {
		*v = float32(key(name).FloatIn(0, math.MaxFloat32, float64(*v)))
	}
	span := func(name string, v *time.Duration) { *v = key(name).Seconds(0, time.Hour, *v) }

	number("max_action", &l.MaxAction)
	span("bad_action_s", &l.BadActionTime)
	l.BadActionsPerSec = key("bad_actions_per_s").IntOr(1, 1000, l.BadActionsPerSec)
	span("torque_limit_s", &l.TorqueLimitTime)
	span("hold_s", &l.HoldTime)
	span("max_state_age_s", &l.MaxStateAge)
	number("max_joint_speed_rad_s", &l.MaxJointSpeed)
	span("max_delay_s", &l.MaxDelay)
	span("late_window_s", &l.LateWindow)
	number("max_tilt_rad", &l.MaxTilt)
	number("arm_tilt_rad", &l.ArmTilt)
	number("arm_margin_rad", &l.ArmMargin)
	number("temperature_warn_c", &l.TemperatureWarn)
	number("temperature_limit_c", &l.TemperatureLimit)
	number("battery_warn_v", &l.BatteryWarn)
	number("battery_limit_v", &l.BatteryLimit)
	number("max_speed_m_s", &l.MaxSpeed)
	number("max_acceleration_m_s2", &l.MaxAcceleration)
	number("max_yaw_acceleration_rad_s2", &l.MaxYawRateChange)
	number("max_bad_share", &l.MaxBadShare)
	number("max_angle_jump_rad", &l.MaxAngleJump)
	number("max_speed_jump_rad_s", &l.MaxSpeedJump)
	number("max_attitude_error_rad", &l.MaxAttitudeError)
	number("max_overspeed", &l.MaxOverspeed)
	number("max_velocity_doubt_m_s", &l.MaxVelocityDoubt)
	number("min_travel_share", &l.MinTravelShare)
	l.MinClearance = float32(key("min_clearance_m").FloatIn(-math.MaxFloat32, math.MaxFloat32, float64(l.MinClearance)))
	number("min_end_stop_distance_rad", &l.MinEndStopDistance)
	number("jog_speed_rad_s", &l.JogSpeed)
	number("jog_torque_share", &l.JogTorqueShare)
	number("max_jog_error_rad", &l.MaxJogError)
	span("max_network_late_s", &l.MaxNetworkLate)
	n.Keys(keys...)
	if err := l.Validate(); err != nil {
		n.Fail("%w", err)
	}
	return l
}
