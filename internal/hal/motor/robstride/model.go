package robstride

// Ranges are the ends of a motor's scales, in rad, rad/s, N·m, N·m/rad and N·m·s/rad.
type Ranges struct{ Position, Velocity, Torque, Kp, Kd float32 }

// Model is one kind of motor. No request names it, and the same frame means other values to each.
type Model struct {
	Name string
	Ranges
	// Reduction is turns of the encoder that fixes the angle at power-on, per turn of the output.
	// It is 1 for a motor with a second encoder, and zero if that is not known.
	Reduction float32
	// FixedTimeout says that only the maker's tool sets its timeout.
	FixedTimeout bool

	// Firmware older than soundFrom has the flaw.
	soundFrom version
	flaw      string
}

const (
	oldScale = "its angles end at 12.5 rad: update it, or give it `ranges: {position_rad: 12.5}`"
	oldGains = "it applies 1.42 times the kp and kd that it is sent: update it"
)

// Models follow the manuals. The maker's sample programs differ from those for the RS00, RS03, RS05 and RS06.
var Models = []Model{
	{Name: "RS00", Ranges: Ranges{12.57, 33, 14, 500, 5}, Reduction: 1, soundFrom: version{0, 0, 2, 6}, flaw: oldScale},
	{
		Name: "RS01", Ranges: Ranges{12.57, 44, 17, 500, 5}, Reduction: 7.75,
		soundFrom: version{0, 1, 3, 4}, flaw: oldGains,
	},
	{Name: "RS02", Ranges: Ranges{12.57, 44, 17, 500, 5}, Reduction: 1, soundFrom: version{0, 2, 3, 6}, flaw: oldGains},
	{Name: "RS03", Ranges: Ranges{12.57, 20, 60, 5000, 100}, Reduction: 1},
	{Name: "RS04", Ranges: Ranges{12.57, 15, 120, 5000, 100}, Reduction: 1},
	{Name: "RS05", Ranges: Ranges{12.57, 50, 5.5, 500, 5}, Reduction: 1},
	{Name: "RS06", Ranges: Ranges{12.57, 50, 36, 5000, 100}, Reduction: 1},
	{Name: "EL05", Ranges: Ranges{12.57, 50, 6, 500, 5}},
	{Name: "CyberGear", Ranges: Ranges{12.5, 30, 12, 500, 5}, Reduction: 7.75, FixedTimeout: true},
}
