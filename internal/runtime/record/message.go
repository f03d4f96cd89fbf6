package record

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/mcap"
	"github.com/trotrt/trot/internal/runtime/loop"
)

// The channels' IDs are part of the format.
const (
	tickChannel uint16 = iota + 1
	snapshotChannel
)

// Tick is one recorded period.
type Tick struct {
	// Index counts the run's ticks from 0, and Elapsed is the time since the first.
	Index   int64
	Elapsed time.Duration
	// Lost counts the ticks just before this one that the log lacks.
	Lost int64
	// Omitted, in a log being read, counts the idle ticks just before this one that were left out on purpose.
	Omitted int64
	loop.Tick
	// Place is where the base truly is, in a log with a terrain.
	Place [3]float32
	// Truth is set in a log whose header has HasTruth.
	Truth Truth
	// Snapshot, on some ticks of a log being read, is the controller's state before the tick.
	Snapshot []byte
}

// Truth is what a simulator knows of the base, and no sensor does.
type Truth struct {
	// Velocity is vx, vy and the yaw rate, in the body frame.
	Velocity [3]float32
	// Down reports that the robot has tipped over, or that its base touches the ground in a walk.
	Down bool
}

// snapshot is the controller's state before a tick.
type snapshot struct {
	tick  int64
	state []byte
}

// layout walks the messages of one log. Joints and external terms are fields, so that plots show their names.
type layout struct {
	mcap.CDR
	joints, externals []string
	format            int
	placed, hasTruth  bool
}

// since reports whether the log has the fields that came with a format. In an older log they read as zero,
// which must mean what a run did before they existed.
func (l *layout) since(format int) bool { return l.format >= format }

func newLayout(h *Header) *layout {
	var externals []string
	for _, e := range h.Externals {
		externals = append(externals, e.Name)
	}
	return &layout{
		format: h.Format, joints: identifiers(h.Robot.JointNames()), externals: identifiers(externals),
		placed: h.Terrain != nil, hasTruth: h.HasTruth,
	}
}

var notIdentifier = regexp.MustCompile(`[^a-z0-9]+`)

// identifiers makes names into distinct field names that ROS accepts.
func identifiers(names []string) (out []string) {
	for i, name := range names {
		id := strings.Trim(notIdentifier.ReplaceAllString(strings.ToLower(name), "_"), "_")
		for id == "" || id[0] <= '9' || slices.Contains(out, id) {
			id = strings.TrimSuffix(fmt.Sprintf("n%d_%s", i, id), "_")
		}
		out = append(out, id)
	}
	return out
}

// blankTick has room for a tick of this log.
func (l *layout) blankTick() Tick {
	in := &control.Input{External: make([]control.External, len(l.externals))}
	return Tick{Tick: loop.Tick{In: in, Out: new(control.Output)}}
}

func (l *layout) channels() []mcap.Channel {
	blank := l.blankTick()
	tickSchema := mcap.Schema(func(c *mcap.CDR) { l.tick(c, &blank) })
	snapshotSchema := mcap.Schema(func(c *mcap.CDR) { visitSnapshot(c, new(snapshot)) })
	return []mcap.Channel{
		{Topic: "/tick", Type: "trot_msgs/msg/Tick", Schema: tickSchema},
		{Topic: "/snapshot", Type: "trot_msgs/msg/Snapshot", Schema: snapshotSchema},
	}
}

// Every message ends with a checksum of its own, which vouches for it where its chunk is cut off.
const sumSize = 4

func visitSum(c *mcap.CDR) { mcap.Int(c, "crc32", new(uint32)) }

func messageSum(message []byte) uint32 { return crc32.ChecksumIEEE(message[:len(message)-sumSize]) }

func visitSnapshot(c *mcap.CDR, s *snapshot) {
	mcap.Int(c, "before_tick", &s.tick)
	c.Bytes("state", &s.state)
	visitSum(c)
}

func (l *layout) tick(c *mcap.CDR, t *Tick) {
	mcap.Int(c, "index", &t.Index)
	mcap.Int(c, "elapsed_ns", &t.Elapsed)
	mcap.Int(c, "lost_before", &t.Lost)
	c.Begin("timing", "trot_msgs/Timing")
	mcap.Int(c, "wake_late_ns", &t.WakeLate)
	mcap.Int(c, "step_ns", &t.Step)
	mcap.Int(c, "sense_to_command_ns", &t.Delay)
	visitInt(c, "missed_before", &t.Missed)
	c.Bool("write_failed", &t.WriteFailed)
	if l.since(2) {
		mcap.Int(c, "wait_for_state_ns", &t.Wait)
		mcap.Int(c, "state_to_command_ns", &t.Response)
	}
	c.End()
	l.input(c, t.In)
	l.output(c, t.Out)
	if l.since(2) && l.placed {
		vector(c, "place", &t.Place)
	}
	if l.since(2) && l.hasTruth {
		c.Begin("truth", "trot_msgs/Truth")
		group(c, "velocity", "trot_msgs/Velocity", t.Truth.Velocity[:], velocityFields)
		c.Bool("down", &t.Truth.Down)
		c.End()
	}
	visitSum(c)
}

func visitInt(c *mcap.CDR, name string, v *int) {
	wide := int64(*v)
	mcap.Int(c, name, &wide)
	*v = int(wide)
}

func (l *layout) input(c *mcap.CDR, in *control.Input) {
	c.Begin("input", "trot_msgs/Input")
	mcap.Int(c, "time_ns", &in.Time)
	mcap.Int(c, "delay_ns", &in.Delay)
	c.Constants("link", linkNames)
	mcap.Int(c, "link", &in.Link)
	c.Constants("request", requestNames)
	mcap.Int(c, "request", &in.Request)
	c.Bool("source_lost", &in.SourceLost)
	c.Bool("spoil_action", &in.SpoilAction)
	visitInt(c, "policy", &in.Policy)
	group(c, "velocity", "trot_msgs/Velocity", in.Velocity[:], velocityFields)
	c.List("extra", &in.Extra)
	if l.since(2) {
		c.Bool("write_failed", &in.WriteFailed)
		c.Bool("device_reset", &in.DeviceReset)
		c.String("link_error", &in.LinkError)
		visitInt(c, "jog_joint", &in.JogJoint)
		mcap.Int(c, "late_networks", &in.LateNetworks)
	}
	l.state(c, &in.State)
	if len(l.externals) > 0 {
		c.Begin("external", "trot_msgs/Externals")
		for i, name := range l.externals {
			c.Begin(name, "trot_msgs/External")
			mcap.Int(c, "age_ns", &in.External[i].Age)
			c.List("values", &in.External[i].Values)
			c.End()
		}
		c.End()
	}
	c.End()
}

func (l *layout) state(c *mcap.CDR, s *hal.State) {
	c.Begin("state", "trot_msgs/State")
	mcap.Int(c, "age_ns", &s.Age)
	mcap.Int(c, "has", &s.Has)
	mcap.Int(c, "faults", &s.Faults)
	mcap.Int(c, "link_errors", &s.LinkErrors)
	c.Bool("armed", &s.Armed)
	c.Begin("motor", "trot_msgs/Motors")
	for i, name := range l.joints {
		mcap.Int(c, name, &s.Motor[i])
	}
	c.End()
	l.byJoint(c, "position", &s.Position)
	l.byJoint(c, "velocity", &s.Velocity)
	l.byJoint(c, "torque", &s.Torque)
	l.byJoint(c, "temperature", &s.Temperature)
	group(c, "quaternion", "trot_msgs/Quaternion", s.Quaternion[:], axisFields)
	vector(c, "gyro", &s.Gyro)
	vector(c, "acceleration", &s.Acceleration)
	vector(c, "linear_velocity", &s.LinearVelocity)
	group(c, "foot_force", "trot_msgs/Feet", s.FootForce[:], footFields)
	c.Float("voltage", &s.Voltage)
	c.End()
}

func (l *layout) output(c *mcap.CDR, out *control.Output) {
	c.Begin("output", "trot_msgs/Output")
	visitInt(c, "policy", &out.Policy)
	c.Constants("mode", modeNames)
	mcap.Int(c, "mode", &out.Mode)
	c.Bool("inferred", &out.Inferred)
	mcap.Int(c, "rules", &out.Rules)
	mcap.Int(c, "range_clamped", &out.RangeClamped)
	mcap.Int(c, "torque_clamped", &out.TorqueClamped)
	visitFault(c, "fault", &out.Fault)
	visitFault(c, "warning", &out.Warning)
	group(c, "velocity", "trot_msgs/Velocity", out.Velocity[:], velocityFields)
	vector(c, "estimate", &out.Estimate)
	c.List("commands", &out.Commands)
	c.List("observation", &out.Observation)
	c.List("action", &out.Action)
	l.byJoint(c, "target", &out.Target)
	if l.since(2) {
		mcap.Int(c, "speed_targets", &out.SpeedTargets)
		mcap.Int(c, "torque_targets", &out.TorqueTargets)
	}

	c.Begin("command", "trot_msgs/Command")
	c.Constants("drive", driveNames)
	mcap.Int(c, "drive", &out.Command.Drive)
	l.byJoint(c, "position", &out.Command.Position)
	l.byJoint(c, "velocity", &out.Command.Velocity)
	l.byJoint(c, "kp", &out.Command.Kp)
	l.byJoint(c, "kd", &out.Command.Kd)
	l.byJoint(c, "torque", &out.Command.Torque)
	c.End()
	c.End()
}

func visitFault(c *mcap.CDR, name string, f *control.Fault) {
	c.Begin(name, "trot_msgs/Fault")
	c.Constants("code", faultNames)
	mcap.Int(c, "code", &f.Code)
	c.String("subject", &f.Subject)
	c.String("detail", &f.Detail)
	c.Float("value", &f.Value)
	c.Float("limit", &f.Limit)
	c.End()
}

func (l *layout) byJoint(c *mcap.CDR, name string, v *[hal.MaxJoints]float32) {
	group(c, name, "trot_msgs/Joints", v[:len(l.joints)], l.joints)
}

func vector(c *mcap.CDR, name string, v *[3]float32) {
	group(c, name, "trot_msgs/Vector", v[:], axisFields[1:])
}

func group(c *mcap.CDR, name, kind string, values []float32, fields []string) {
	c.Begin(name, kind)
	c.Floats(values, fields...)
	c.End()
}

var (
	axisFields     = []string{"w", "x", "y", "z"}
	velocityFields = []string{"vx", "vy", "yaw_rate"}
	footFields     = []string{"foot0", "foot1", "foot2", "foot3"}

	linkNames    = []string{"ok", "timeout", "down"}
	driveNames   = []string{"limp", "damp", "active"}
	requestNames = namesOf[control.Request]()
	modeNames    = namesOf[control.Mode]()
	faultNames   = namesOf[control.FaultCode]()
)

// namesOf lists the names of an enumeration, up to the first value that prints as an unknown one does.
func namesOf[T interface {
	~uint8
	fmt.Stringer
}]() (names []string) {
	for v := T(0); v.String() != (^T(0)).String(); v++ {
		names = append(names, v.String())
	}
	return names
}
