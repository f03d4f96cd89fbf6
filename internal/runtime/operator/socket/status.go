//go:build linux

package socket

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/session"
)

// statusWriter writes the fields of a Status without allocating. What never changes is encoded once.
type statusWriter struct {
	session          *session.Session
	timing           *timing
	fixed            []byte
	policies, joints [][]byte
	fault, warning   faultText
}

func newStatusWriter(s *session.Session, policies []string, externals []External) *statusWriter {
	w := &statusWriter{session: s, timing: newTiming()}
	c := s.Loop.Controller
	s.Loop.Observers = append(s.Loop.Observers, w.timing)
	text := func(v any) []byte { return appendJSON(nil, v) }
	w.fixed = fmt.Appendf(nil, `,"protocol":%d,"robot":%s,"policies":%s,"extras":%s,`+
		`"nominal_rate_hz":%.6g,"temperature_warn_c":%g`,
		Protocol, text(s.Control.Robot.Name), text(policies), text(append([]string{}, c.Extras()...)),
		1/c.Period().Seconds(), s.Control.Limits.TemperatureWarn)
	w.fixed = append(object(w.fixed).key("rules_not_in_force"), text(s.NotInForce)...)
	w.fixed = append(object(w.fixed).key("externals"), text(externals)...)
	for i, name := range policies {
		fields := fmt.Appendf(nil, `,"policy":%s,"velocity_range":%s`, text(name), text(c.VelocityRange(i)))
		w.policies = append(w.policies, fields)
	}
	for _, j := range s.Control.Robot.Joints {
		w.joints = append(w.joints, fmt.Appendf(nil, `{"name":%s`, text(j.Name)))
	}
	return w
}

var linkNames = [...]string{control.LinkOK: "ok", control.LinkTimeout: "timeout", control.LinkDown: "down"}

// append adds the fields to an object that has some already.
func (w *statusWriter) append(b []byte) []byte {
	s := w.session.Status()
	o := object(append(b, w.fixed...))
	state := &s.State
	o.decimal("time_s", s.Time.Seconds(), 3)
	o.word("mode", s.Mode.String())
	o = append(o, w.policies[s.Policy]...)
	o = append(o.key("fault"), w.fault.of(s.Fault)...)
	o = append(o.key("warning"), w.warning.of(s.Warning)...)
	o.decimal("warning_time_s", s.WarningTime.Seconds(), 3)
	o.word("link", linkNames[s.Link])
	o = strconv.AppendBool(o.key("armed"), state.Armed)
	o.list("command", s.Velocity[:])
	o.list("velocity_m_s", s.Estimate[:])
	o.list("quaternion", state.Quaternion[:])
	o.list("gyro_rad_s", state.Gyro[:])
	o.reading("battery_v", state.Voltage, state.Has&hal.HasVoltage != 0)

	o = append(o.key("joints"), '[')
	heard := state.Quaternion != [4]float32{} // until a first state arrives, its zeros mean nothing
	for i, opening := range w.joints {
		if i > 0 {
			o = append(o, ',')
		}
		o = append(o, opening...)
		o.reading("position_rad", state.Position[i], heard)
		// With no kp, a joint follows a speed or a torque, and the angle that it is sent means nothing.
		active, byAngle := s.Command.Drive == hal.Active, s.Command.Kp[i] != 0
		o.reading("target_rad", s.Command.Position[i], active && byAngle)
		if active && !byAngle {
			o.reading("target_rad_s", s.Command.Velocity[i], true)
			o.reading("target_nm", s.Command.Torque[i], true)
		}
		o.reading("velocity_rad_s", state.Velocity[i], heard)
		o.reading("torque_nm", state.Torque[i], state.Has&hal.HasTorque != 0)
		o.reading("temperature_c", state.Temperature[i], state.Has&hal.HasTemperature != 0)
		if state.Motor[i] != hal.MotorOK {
			o.word("error", state.Motor[i].String())
		}
		o = append(o, '}')
	}
	o = append(o, ']')

	o.count("ticks", s.Counts.Ticks)
	o.count("missed_ticks", s.Counts.MissedTicks)
	o.count("link_errors", int64(state.LinkErrors)+s.Counts.FailedWrites)
	o.count("non_finite_actions", s.Counts.Rule(control.RuleBadAction))
	last := w.timing.last.Load()
	o.decimal("rate_hz", last.rate(), 1)
	o.latency("wake_late_us", last.wakeLate)
	o.latency("step_us", last.step)
	o.latency("sense_to_command_us", last.delay)
	return o
}

// faultText keeps a fault's JSON for as long as the fault stays the same.
type faultText struct {
	fault control.Fault
	bits  [2]uint32
	text  []byte
}

func (t *faultText) of(f control.Fault) []byte {
	// The numbers are compared by their bits, since a NaN is unlike itself.
	bits := [2]uint32{math.Float32bits(f.Value), math.Float32bits(f.Limit)}
	key := f
	key.Value, key.Limit = 0, 0
	if t.text == nil || key != t.fault || bits != t.bits {
		*t = faultText{fault: key, bits: bits, text: appendJSON(t.text[:0], session.Describe(f))}
	}
	return t.text
}

// appendJSON allocates. It is for text and finite numbers, which cannot fail to encode.
func appendJSON(b []byte, v any) []byte {
	text, _ := json.Marshal(v)
	return append(b, text...)
}

// object is the text of a JSON object that is open and not empty. Keys and words need no escaping.
type object []byte

// key returns the object with a key added, whose value must follow.
func (o object) key(key string) []byte {
	o = append(o, `,"`...)
	o = append(o, key...)
	return append(o, `":`...)
}

func (o *object) word(key, word string) {
	b := append(o.key(key), '"')
	b = append(b, word...)
	*o = append(b, '"')
}

func (o *object) count(key string, n int64) { *o = strconv.AppendInt(o.key(key), n, 10) }

func (o *object) decimal(key string, f float64, places int) {
	*o = strconv.AppendFloat(o.key(key), f, 'f', places, 64)
}

func (o *object) reading(key string, f float32, known bool) { *o = appendReading(o.key(key), f, known) }

func (o *object) list(key string, values []float32) {
	b := append(o.key(key), '[')
	for _, f := range values {
		b = append(appendReading(b, f, true), ',')
	}
	b[len(b)-1] = ']'
	*o = b
}

func (o *object) latency(key string, s spread) {
	mean := s.sum.Microseconds() / int64(max(s.count, 1))
	*o = append(o.key(key), `{"mean":`...)
	*o = strconv.AppendInt(*o, mean, 10)
	o.count("max", s.worst.Microseconds())
	*o = append(*o, '}')
}

func appendReading(b []byte, f float32, known bool) []byte {
	if !known || !fmath.Finite(f) {
		return append(b, "null"...)
	}
	return strconv.AppendFloat(b, float64(f), 'g', -1, 32)
}
