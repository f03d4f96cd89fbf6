package policy

import "time"

// Spec is a policy.yaml with its patterns resolved. Logs store it as JSON.
// The zero value of every optional field is the commonest convention.
type Spec struct {
	Name   string  `json:"name"`
	RateHz float64 `json:"rate_hz"`
	// Joints is the policy's order, which DefaultPose, Kp and Kd follow.
	Joints       []string      `json:"joints"`
	DefaultPose  []float32     `json:"default_pose"`
	Kp           []float32     `json:"kp"`
	Kd           []float32     `json:"kd"`
	Commands     []Command     `json:"commands"`
	Observations []Observation `json:"observations"`
	Networks     []Network     `json:"networks"`
	Action       Action        `json:"action"`
	Doubts       []Doubt       `json:"doubts,omitempty"`
	// Armature is the rotor inertia that training gave each of Joints, in kg·m², for simulators to use. It may be
	// empty. A zero leaves the robot's own, since no real motor has none.
	Armature []float32 `json:"armature_kg_m2,omitempty"`
}

// Range is [low, high].
type Range [2]float32

// clamp passes NaN on, so that the guard sees it.
func (r Range) clamp(v float32) float32 {
	if v < r[0] {
		return r[0]
	}
	if v > r[1] {
		return r[1]
	}
	return v
}

// Command is one number that the operator gives. Those named "vx", "vy" and
// "yaw_rate" are the velocity command; any other stays at Default until it is set.
type Command struct {
	Name    string  `json:"name"`
	Range   Range   `json:"range"`
	Default float32 `json:"default,omitempty"`
}

// VelocityCommands are the three that every policy takes unless it says
// otherwise, with the ranges that apply where training's are unknown.
func VelocityCommands() []Command {
	return []Command{
		{Name: "vx", Range: Range{-1, 1}},
		{Name: "vy", Range: Range{-0.5, 0.5}},
		{Name: "yaw_rate", Range: Range{-1, 1}},
	}
}

// Observation is a named vector that networks can take as input.
type Observation struct {
	Name    string  `json:"name"`
	Terms   []Term  `json:"terms"`
	Clip    *Range  `json:"clip,omitempty"` // after each term's own clip and scale
	History History `json:"history"`
}

// History stacks past frames. The current frame has age 0.
type History struct {
	Frames      int   `json:"frames,omitempty"` // with the current one; 0 means 1
	NewestFirst bool  `json:"newest_first,omitempty"`
	Ages        []int `json:"ages,omitempty"`       // in place of Frames and NewestFirst: any ages, in any order
	ByTerm      bool  `json:"by_term,omitempty"`    // A0 A1 B0 B1, not A0 B0 A1 B1
	FillFirst   bool  `json:"fill_first,omitempty"` // after a reset the past is the first frame, not zeros
}

// Kind names what a term measures.
type Kind string

// The kinds of term.
const (
	CommandTerm     Kind = "command"
	LinearVelocity  Kind = "linear_velocity"
	AngularVelocity Kind = "angular_velocity"
	Gravity         Kind = "gravity"
	JointPosition   Kind = "joint_position"
	JointVelocity   Kind = "joint_velocity"
	LastAction      Kind = "last_action"
	Phase           Kind = "phase"
	GaitClock       Kind = "gait_clock"
	Quaternion      Kind = "quaternion"
	Acceleration    Kind = "acceleration"
	FootContact     Kind = "foot_contact"
	Constant        Kind = "constant"
	ExternalTerm    Kind = "external"
	EulerAngles     Kind = "euler_angles"
	Sawtooth        Kind = "sawtooth"
	HeightScan      Kind = "height_scan"
	DepthImage      Kind = "depth_image"
)

// Term is one part of an observation: (reading + Offset) × Scale, clipped.
type Term struct {
	Kind Kind `json:"term"`
	// Of selects and orders what the term reads: joints, commands, feet or angles. For GaitClock it names the
	// frequency, phase, offset, bound and stance commands. Empty means all, in the policy's order.
	Of        []string  `json:"of,omitempty"`
	Scale     []float32 `json:"scale,omitempty"`  // one number, or one per value
	Offset    []float32 `json:"offset,omitempty"` // likewise
	Clip      *Range    `json:"clip,omitempty"`
	ClipFirst bool      `json:"clip_first,omitempty"` // clip before scaling
	Frames    int       `json:"frames,omitempty"`     // in place of History.Frames
	// Fill is the term's past after a reset, as the network sees it: one number, or one per value.
	// Empty leaves that to the History.
	Fill []float32 `json:"fill,omitempty"`

	Absolute  bool          `json:"absolute,omitempty"`    // JointPosition: keep the default pose in
	Delay     int           `json:"delay,omitempty"`       // LastAction: ticks further back than the last
	Period    time.Duration `json:"period_ns,omitempty"`   // Phase
	StartTick int           `json:"start_tick,omitempty"`  // Phase, Sawtooth: the number of the first tick
	ZeroBelow float32       `json:"zero_below,omitempty"`  // Phase: 0, 0 while the velocity command is shorter
	Pacing    bool          `json:"pacing,omitempty"`      // GaitClock: swap the two middle feet
	WLast     bool          `json:"w_last,omitempty"`      // Quaternion: x, y, z, w
	Threshold float32       `json:"threshold_n,omitempty"` // FootContact: the force that counts as touching
	Values    []float32     `json:"values,omitempty"`      // Constant
	External  External      `json:"external,omitzero"`     // ExternalTerm; the name and age limit of the next two
	Grid      Grid          `json:"grid,omitzero"`         // HeightScan
	Image     Image         `json:"image,omitzero"`        // DepthImage

	// A Sawtooth has a value for each of Phases: (phase + Frequency × time) mod 1.
	// All of them are Rest while the velocity command is shorter than RestBelow.
	Frequency float64   `json:"frequency_hz,omitempty"`
	Phases    []float32 `json:"phases,omitempty"`
	RestBelow float32   `json:"rest_below,omitempty"`
	Rest      float32   `json:"rest,omitempty"`
}

// External is a vector that a program supplies.
type External struct {
	Name   string        `json:"name"`
	Size   int           `json:"size"`
	MaxAge time.Duration `json:"max_age_ns"`
}

// Network is one ONNX model. Networks run in order.
type Network struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Golden string `json:"golden,omitempty"` // an npz of inputs and the outputs they must give
	// Dims sets symbolic dimensions, which are otherwise 1.
	Dims map[string]int `json:"dims,omitempty"`
	// Inputs feeds each input with the concatenation of its sources.
	Inputs map[string][]Source `json:"inputs"`
	// State feeds an input with an output of the tick before, and with zeros after a reset.
	State map[string]string `json:"state,omitempty"`
	// Every, unless 0, makes it a slow network: it takes its inputs on the first tick and then once in so many.
	// Its outputs are in force from Delay ticks later until the next ones are, and zeros before the first.
	// A Delay of 0 means Every. Only committed ticks count, and State passes from one run to the next.
	Every int `json:"every_ticks,omitempty"`
	Delay int `json:"delay_ticks,omitempty"`
}

// Source is "OBSERVATION" or "NETWORK.OUTPUT", optionally followed by a slice such as "[0:12]".
type Source string

// Action turns a network's output a into targets: Offset + Scale × clip(a), filtered, then clipped.
// Control says whether that is an angle, a step from the measured angle, a speed or a torque.
// Each list has one entry per action joint, or none.
type Action struct {
	From       Source    `json:"from"`
	Joints     []string  `json:"joints,omitempty"` // empty means all; the others hold the default pose
	Clip       []Range   `json:"clip,omitempty"`   // the clipped action is the next LastAction
	Scale      []float32 `json:"scale,omitempty"`
	Offset     []float32 `json:"offset,omitempty"`    // empty means the default pose
	Smoothing  float32   `json:"smoothing,omitempty"` // the low-pass filter's share of the previous target
	TargetClip []Range   `json:"target_clip,omitempty"`
	// TorqueBeyondRange says that training did not clamp targets to the joints' ranges. The part of a target past
	// the range is then sent as torque, while the joint itself is clear of that end stop.
	TorqueBeyondRange bool `json:"torque_beyond_range,omitempty"`

	// Control is empty for PositionControl throughout. For the other kinds, an empty Offset means 0.
	Control []Control `json:"control,omitempty"`
	// Blend is the share of the previous action in the one that is scaled. LastAction is not blended.
	Blend float32 `json:"blend,omitempty"`
	// ToLimits clips Offset + Scale × a to ±1, and spreads that over a range; an empty Offset then means 0.
	// A range of ±math.MaxFloat32 leaves its joint out.
	ToLimits []Range `json:"to_limits,omitempty"`
}

// ActionJoints lists the joints that the action drives, in its order.
func (s *Spec) ActionJoints() []string {
	if len(s.Action.Joints) > 0 {
		return s.Action.Joints
	}
	return s.Joints
}

// Elements names each value of a term. It is empty for an unknown kind.
func (s *Spec) Elements(t *Term) []string {
	r := rowOf(t.Kind)
	if r == nil {
		return nil
	}
	return r.elements(s, t)
}

// Bounds gives the range of each value of a term, before its offset, scale and clip, on any robot that is still on
// its feet. What has no physical bound is taken to lie within ±100. The term must be one of a Spec that New accepts.
func (s *Spec) Bounds(t *Term) []Range {
	var bounds []Range
	for i, element := range s.Elements(t) {
		bounds = append(bounds, rowOf(t.Kind).bounds(s, t, i, element))
	}
	return bounds
}

func (s *Spec) jointNames() []string { return s.Joints }

func (s *Spec) commandNames() []string {
	names := make([]string, len(s.Commands))
	for i, c := range s.Commands {
		names[i] = c.Name
	}
	return names
}
