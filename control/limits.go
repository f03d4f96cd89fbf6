package control

import (
	"errors"
	"fmt"
	"time"
)

// Limits are the thresholds of the safety rules. Logs store them as JSON.
// Start from DefaultLimits: no rule can be turned off by leaving a field zero.
type Limits struct {
	// Edition says which rules apply. A release that adds or changes a rule has a new edition, and keeps
	// the earlier ones, so that a log replays under the rules that it ran with. The first is 0.
	Edition int `json:"edition"`

	MaxAction        float32       `json:"max_action"`
	BadActionTime    time.Duration `json:"bad_action_ns"` // bad actions for this long running are a fault
	BadActionsPerSec int           `json:"bad_actions_per_s"`
	TorqueLimitTime  time.Duration `json:"torque_limit_ns"`
	HoldTime         time.Duration `json:"hold_ns"` // how long a bad state is ridden out
	MaxStateAge      time.Duration `json:"max_state_age_ns"`
	MaxJointSpeed    float32       `json:"max_joint_speed_rad_s"` // a faster reading is implausible
	MaxDelay         time.Duration `json:"max_delay_ns"`
	LateWindow       time.Duration `json:"late_window_ns"`
	MaxTilt          float32       `json:"max_tilt_rad"`
	ArmTilt          float32       `json:"arm_tilt_rad"`
	ArmMargin        float32       `json:"arm_margin_rad"` // how far past its limits a joint may rest
	TemperatureWarn  float32       `json:"temperature_warn_c"`
	TemperatureLimit float32       `json:"temperature_limit_c"`
	BatteryWarn      float32       `json:"battery_warn_v"`  // 0: 80% of the voltage when first armed
	BatteryLimit     float32       `json:"battery_limit_v"` // 0: 70% of it
	MaxSpeed         float32       `json:"max_speed_m_s"`
	MaxAcceleration  float32       `json:"max_acceleration_m_s2"`
	MaxYawRateChange float32       `json:"max_yaw_acceleration_rad_s2"`

	// From edition 1.
	MaxBadShare        float32 `json:"max_bad_share"` // of the states, or of the writes, in a second
	MaxAngleJump       float32 `json:"max_angle_jump_rad"`
	MaxSpeedJump       float32 `json:"max_speed_jump_rad_s"`
	MaxAttitudeError   float32 `json:"max_attitude_error_rad"`
	MaxOverspeed       float32 `json:"max_overspeed"`    // times a joint's speed limit
	MinTravelShare     float32 `json:"min_travel_share"` // of what the same joint of the other legs covers
	MinClearance       float32 `json:"min_clearance_m"`
	MinEndStopDistance float32 `json:"min_end_stop_distance_rad"` // nearer than this, no target lies past the range
	MaxVelocityDoubt   float32 `json:"max_velocity_doubt_m_s"`

	JogSpeed       float32 `json:"jog_speed_rad_s"`
	JogTorqueShare float32 `json:"jog_torque_share"`  // of each joint's limit
	MaxJogError    float32 `json:"max_jog_error_rad"` // how far a joint may move unasked in a jog

	MaxNetworkLate time.Duration `json:"max_network_late_ns"` // in a second, for all slow networks together
}

// The editions after the first.
const (
	// crossCheckEdition checks signals against each other, counts bad ticks over a window,
	// and has limits that add no torque.
	crossCheckEdition = 1
	latestEdition     = crossCheckEdition
)

// DefaultLimits let every stock policy walk.
func DefaultLimits() Limits {
	return Limits{
		Edition: latestEdition,

		MaxAction:        100,                   // walking policies stay under 10
		BadActionTime:    60 * time.Millisecond, // the targets hold meanwhile, so this is as HoldTime
		BadActionsPerSec: 10,                    // a fifth of the ticks at 50 Hz
		TorqueLimitTime:  2 * time.Second,       // far longer than a footfall or a stumble lasts

		HoldTime:      60 * time.Millisecond, // a trotting robot survives this, but not a whole stride
		MaxStateAge:   50 * time.Millisecond, // over a period at the slowest rate
		MaxJointSpeed: 100,                   // walking reaches 27
		MaxDelay:      20 * time.Millisecond, // policies begin to fall here
		LateWindow:    time.Second,           // so that one short stall of the computer is no fault

		MaxTilt:          1,    // 57°, which is a fall and not a slope
		ArmTilt:          0.5,  // lets a robot stand up on a slope, but not from its side
		ArmMargin:        0.25, // a limp robot rests up to 0.12 rad past its limits
		TemperatureWarn:  70,   // leaves room to sit down before the limit
		TemperatureLimit: 80,   // motors cut out by themselves at 80 to 90

		MaxSpeed:         1, // a brisk walk, for a first run
		MaxAcceleration:  2, // from rest to MaxSpeed in half a second
		MaxYawRateChange: 4, // from rest to 1 rad/s in a quarter of a second

		MaxBadShare:        0.3,   // a link that loses a tenth of its frames each way stays under this
		MaxAngleJump:       0.5,   // footfalls reach 0.2
		MaxSpeedJump:       40,    // footfalls reach 25
		MaxAttitudeError:   0.2,   // less would catch a frozen attitude sooner, and take more sound IMUs for wrong
		MaxOverspeed:       2,     // walks pass the rated speed by a third
		MinTravelShare:     0.14,  // jammed joints make up to 0.12, and healthy ones seldom dip under 0.2
		MinClearance:       0.015, // what an attitude that is 2° off hides
		MinEndStopDistance: 0.05,  // about 3°, which leaves room for a joint's zero that is a little off
		MaxVelocityDoubt:   0.55,  // healthy walks hold up to 0.3, on stairs

		JogSpeed:       0.3,  // a foot then moves at about 0.1 m/s
		JogTorqueShare: 0.25, // enough to lift a leg, and seldom the body
		MaxJogError:    0.1,  // on the gains of `trot jog`, a leg's own weight bends a joint by up to 0.06

		MaxNetworkLate: 200 * time.Millisecond, // at MaxSpeed, the ground has then moved on by about a stride
	}
}

// Validate reports the first threshold that makes no sense, by its key in robot.yaml.
func (l *Limits) Validate() error {
	if l.Edition < 0 || l.Edition > latestEdition {
		return fmt.Errorf("the safety rules are of edition %d, and this version knows 0 to %d; use a later version",
			l.Edition, latestEdition)
	}
	if l.BatteryLimit > 0 && l.BatteryWarn == 0 {
		return errors.New("battery_limit_v needs a battery_warn_v that is at least as high")
	}
	for _, t := range l.thresholds() {
		// The bounds are compared as float32, which most of the fields are.
		value := float32(t.value)
		if !(value >= float32(t.lo) && value <= float32(t.hi)) {
			return fmt.Errorf("%s is %g, expected %g to %g", t.key, value, t.lo, t.hi)
		}
	}
	return nil
}

// threshold is a setting's key in robot.yaml, its value, and the range in which it makes sense.
type threshold struct {
	key           string
	value, lo, hi float64
}

// thresholds lists the settings of this edition.
func (l *Limits) thresholds() []threshold {
	thresholds := []threshold{
		{"max_action", float64(l.MaxAction), 0.1, 1e6},
		{"bad_action_s", l.BadActionTime.Seconds(), 0, 1},
		{"bad_actions_per_s", float64(l.BadActionsPerSec), 1, 1000},
		{"torque_limit_s", l.TorqueLimitTime.Seconds(), 0.01, 60},
		{"hold_s", l.HoldTime.Seconds(), 0, 1},
		{"max_state_age_s", l.MaxStateAge.Seconds(), 0.001, 1},
		{"max_joint_speed_rad_s", float64(l.MaxJointSpeed), 1, 1e4},
		{"max_delay_s", l.MaxDelay.Seconds(), 0.0001, 1},
		{"late_window_s", l.LateWindow.Seconds(), 0.1, 10},
		{"max_tilt_rad", float64(l.MaxTilt), 0.05, 3.2},
		{"arm_tilt_rad", float64(l.ArmTilt), 0.01, 3.2},
		{"arm_margin_rad", float64(l.ArmMargin), 0, 3},
		{"temperature_limit_c", float64(l.TemperatureLimit), 20, 200},
		{"temperature_warn_c", float64(l.TemperatureWarn), 20, float64(l.TemperatureLimit)},
		{"battery_warn_v", float64(l.BatteryWarn), 0, 1000},
		{"battery_limit_v", float64(l.BatteryLimit), 0, float64(l.BatteryWarn)},
		{"max_speed_m_s", float64(l.MaxSpeed), 0.01, 20},
		{"max_acceleration_m_s2", float64(l.MaxAcceleration), 0.1, 1000},
		{"max_yaw_acceleration_rad_s2", float64(l.MaxYawRateChange), 0.1, 1000},
	}
	if l.Edition >= crossCheckEdition {
		thresholds = append(thresholds, []threshold{
			{"max_bad_share", float64(l.MaxBadShare), 0.1, 1},
			{"max_angle_jump_rad", float64(l.MaxAngleJump), 0.01, 100},
			{"max_speed_jump_rad_s", float64(l.MaxSpeedJump), 1, 2e4},
			{"max_attitude_error_rad", float64(l.MaxAttitudeError), 0.01, 100},
			{"max_overspeed", float64(l.MaxOverspeed), 1, 1000},
			{"min_travel_share", float64(l.MinTravelShare), 0, 1},
			{"min_clearance_m", float64(l.MinClearance), -10, 1},
			{"min_end_stop_distance_rad", float64(l.MinEndStopDistance), 0, 10},
			{"max_velocity_doubt_m_s", float64(l.MaxVelocityDoubt), 0.01, 1},
			{"jog_speed_rad_s", float64(l.JogSpeed), 0.01, 2},
			{"jog_torque_share", float64(l.JogTorqueShare), 0.01, 1},
			{"max_jog_error_rad", float64(l.MaxJogError), 0.01, 1},
			{"max_network_late_s", l.MaxNetworkLate.Seconds(), 0, 0.9},
		}...)
	}
	return thresholds
}
