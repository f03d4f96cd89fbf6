package hal

// Description is how a robot is built. Logs store it as JSON.
type Description struct {
	Name string `json:"name"`
	// Joints are in the hardware's order.
	Joints []Joint `json:"joints"`
	// Bodies form a tree: the base is first, and parents precede children.
	// Without them the robot can be driven, but not simulated, and its velocity not estimated.
	Bodies []Body `json:"bodies,omitempty"`
	Feet   []Foot `json:"feet,omitempty"`
	// Signals are the optional measurements that the hardware gives.
	Signals Signals `json:"signals"`
}

// NoLimit is the Max of an unbounded joint, and -NoLimit its Min. It is finite, since JSON has no infinity.
const NoLimit = 1e30

// Joint is one revolute, driven joint.
type Joint struct {
	Name        string  `json:"name"`
	Min         float32 `json:"min_rad"`
	Max         float32 `json:"max_rad"`
	MaxTorque   float32 `json:"max_torque_nm"`
	MaxVelocity float32 `json:"max_velocity_rad_s"`
	// Rest is the angle when lying with the legs folded.
	Rest float32 `json:"rest_rad"`
	// Stand is the angle when standing with no policy; a policy's default pose takes its place.
	Stand float32 `json:"stand_rad"`
	// StandKp and StandKd are the gains for standing up and sitting down; DampKd is the gain in a fault.
	StandKp float32 `json:"stand_kp"`
	StandKd float32 `json:"stand_kd"`
	DampKd  float32 `json:"damp_kd"`
	// Armature (kg·m²) and Friction (N·m) matter to the simulator alone.
	Armature float32 `json:"armature_kg_m2"`
	Friction float32 `json:"friction_nm"`
	// Unbounded marks a joint that turns without end, as a wheel's does. Its angle may be any number, and it is
	// driven by speed or torque: Min and Max are -NoLimit and NoLimit.
	// Rest, Stand and StandKp have no use, and may be 0.
	Unbounded bool `json:"unbounded,omitempty"`
}

// Pose places a frame in its parent: parent = Rotation·child + Position.
type Pose struct {
	Position [3]float64    `json:"position_m"`
	Rotation [3][3]float64 `json:"rotation"` // by rows
}

// Body is a rigid body, with all that is fixed to it merged in.
type Body struct {
	Name   string `json:"name"`
	Parent int    `json:"parent"` // index into Bodies; -1 for the base
	Joint  int    `json:"joint"`  // index into Joints; -1 for the base
	// Origin is the body's frame in its parent's at joint angle 0, and Axis the joint's unit axis in the body's.
	Origin Pose       `json:"origin"`
	Axis   [3]float64 `json:"axis"`

	Mass    float64       `json:"mass_kg"`
	Center  [3]float64    `json:"center_m"`
	Inertia [3][3]float64 `json:"inertia_kg_m2"` // about Center, in the body's axes
	// Hull stands for the collision shapes: spheres, box corners and cylinder rims.
	Hull []Sphere `json:"hull,omitempty"`
}

// Sphere is a place where a body can touch the ground. A corner has radius 0.
type Sphere struct {
	Center [3]float64 `json:"center_m"`
	Radius float64    `json:"radius_m"`
}

// Foot is the sphere or the wheel at the end of a leg.
type Foot struct {
	Name   string `json:"name"`
	Body   int    `json:"body"` // index into Bodies
	Sphere Sphere `json:"sphere"`
	// Wheel makes the foot a wheel that turns about its body's Axis, on an unbounded joint.
	// Sphere then gives the wheel's middle and its radius.
	Wheel bool `json:"wheel,omitempty"`
	// Width is a wheel's, from rim to rim. It is zero for a thin disc.
	Width float64 `json:"width_m,omitempty"`
}

// JointNames lists the joints in the hardware's order.
func (d *Description) JointNames() []string {
	names := make([]string, len(d.Joints))
	for i, j := range d.Joints {
		names[i] = j.Name
	}
	return names
}
