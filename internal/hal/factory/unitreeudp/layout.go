package unitreeudp

// Joints is how many of a datagram's 20 slots have a motor: the legs FR, FL, RR, RL, each hip, thigh, calf.
const Joints = 12

const slots = 20

// In a command and in a state alike, a slot starts with a mode, a position and a speed.
const positionAt, velocityAt = 1, 5

// Layout is one of the forms that the datagrams have had.
type Layout struct {
	// Name is its word in robot.yaml.
	Name string
	// CommandSize and StateSize are in bytes. A state may come with more behind it.
	CommandSize, StateSize int

	// header begins both datagrams.
	header []byte
	// battery and feet are offsets in a state. battery is 0 if there is none.
	battery, feet int
}

// The layouts.
var (
	// Go1 is that of a Go1 with Legged_sport 1.36 or later.
	Go1 = &Layout{
		Name: "go1", CommandSize: 614, StateSize: 807,
		header: []byte{0xFE, 0xEF, 0xFF, 21: 0}, battery: 715, feet: 739,
	}
	// Go1Old is that of a Go1 with Legged_sport 1.32 to 1.35.
	Go1Old = &Layout{
		Name: "go1_old", CommandSize: 602, StateSize: 795,
		header: []byte{0xFF, 9: 0}, battery: 703, feet: 727,
	}
	// A1 is that of the A1 and the Aliengo.
	A1 = &Layout{Name: "a1", CommandSize: 610, StateSize: 771, header: []byte{0xFF, 9: 0}, feet: 703}

	// Layouts lists them all.
	Layouts = []*Layout{Go1, Go1Old, A1}
)

// HasBattery reports whether a state tells of the battery.
func (l *Layout) HasBattery() bool { return l.battery != 0 }
