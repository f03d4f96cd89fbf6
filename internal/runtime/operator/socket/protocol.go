package socket

import "github.com/trotrt/trot/control/policy"

// Protocol rises when a change would break a client. New fields and operations leave it alone.
const Protocol = 1

// The limits that docs/socket.md states.
const (
	maxClients = 16
	maxLine    = 4096 // bytes, with the newline; more in a run that has external terms
	maxRate    = 1000 // requests a second, and the longest burst
)

// Request is one line from a client.
type Request struct {
	Op    string    `json:"op"`
	Name  string    `json:"name,omitempty"`
	Value []float32 `json:"value,omitempty"`
}

// Status is the reply to "status". A number that is not measured, or not finite, is nil.
type Status struct {
	Protocol      int             `json:"protocol"`
	Robot         string          `json:"robot"`
	Policies      []string        `json:"policies"`
	Extras        []string        `json:"extras"`
	Externals     []External      `json:"externals"`
	NominalRate   float64         `json:"nominal_rate_hz"`
	HotAt         float64         `json:"temperature_warn_c"`
	Time          float64         `json:"time_s"`
	Mode          string          `json:"mode"`
	Policy        string          `json:"policy"`
	VelocityRange [3]policy.Range `json:"velocity_range"`
	Fault         *Fault          `json:"fault"`
	Warning       *Fault          `json:"warning"`
	WarningTime   float64         `json:"warning_time_s"`
	Link          string          `json:"link"`
	Armed         bool            `json:"armed"`

	NotInForce []Unenforced `json:"rules_not_in_force"`

	Command    [3]*float64 `json:"command"`
	Velocity   [3]*float64 `json:"velocity_m_s"`
	Quaternion [4]*float64 `json:"quaternion"`
	Gyro       [3]*float64 `json:"gyro_rad_s"`
	Voltage    *float64    `json:"battery_v"`
	Joints     []Joint     `json:"joints"`

	Ticks            int64   `json:"ticks"`
	MissedTicks      int64   `json:"missed_ticks"`
	LinkErrors       int64   `json:"link_errors"`
	NonFiniteActions int64   `json:"non_finite_actions"`
	Rate             float64 `json:"rate_hz"`
	WakeLate         Latency `json:"wake_late_us"`
	Step             Latency `json:"step_us"`
	SenseToCommand   Latency `json:"sense_to_command_us"`
}

// External is a term that a client can supply. A height scan has a Grid, and a depth image an Image.
type External struct {
	Name   string        `json:"name"`
	Size   int           `json:"size"`
	MaxAge float64       `json:"max_age_s"`
	Grid   *policy.Grid  `json:"grid,omitempty"`
	Image  *policy.Image `json:"image,omitempty"`
}

// Fault is a fault or a warning.
type Fault struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Unenforced is a safety rule that cannot act on the robot.
type Unenforced struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
}

// Joint is one joint's part of a Status.
type Joint struct {
	Name        string   `json:"name"`
	Position    *float64 `json:"position_rad"`
	Target      *float64 `json:"target_rad"`
	Velocity    *float64 `json:"velocity_rad_s"`
	Torque      *float64 `json:"torque_nm"`
	Temperature *float64 `json:"temperature_c"`
	Error       string   `json:"error,omitempty"`
	// TargetSpeed and TargetTorque take the place of Target for a joint that follows a speed or a torque.
	TargetSpeed  *float64 `json:"target_rad_s,omitempty"`
	TargetTorque *float64 `json:"target_nm,omitempty"`
}

// Latency covers the last whole second.
type Latency struct {
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}
