package replay

import (
	"errors"
	"io"
	"math"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/runtime/record"
)

const (
	// arraysFormat is the version of the exported npz's layout.
	arraysFormat = 1
	// batchValues are gathered for each write: enough that the call costs little, and few enough to keep memory flat.
	batchValues = 4096
)

// WriteArrays writes every tick as it was logged into an npz, and returns their number.
// An npz holds one array after another, so the log is read once for each, which keeps memory flat.
func WriteArrays(w io.Writer, log *record.Log) (int, error) {
	x := arrays{log: log, archive: npz.NewWriter(w)}
	var commands, observation, action int
	x.err = log.Each(func(t *record.Tick) error {
		x.rows++
		commands = max(commands, len(t.Out.Commands))
		observation = max(observation, len(t.Out.Observation))
		action = max(action, len(t.Out.Action))
		return nil
	})
	n := len(log.Robot.Joints)
	names := []byte(strings.Join(log.Robot.JointNames(), "\n"))
	x.err = errors.Join(x.err,
		npz.Begin[int64](x.archive, "format"),
		npz.Append[int64](x.archive, arraysFormat),
		npz.Begin[uint8](x.archive, "joint_names", len(names)),
		npz.Append(x.archive, names...))

	type tick = *record.Tick
	column(&x, "tick", func(t tick) int64 { return t.Index })
	column(&x, "t", func(t tick) float64 { return t.Elapsed.Seconds() })
	column(&x, "link", func(t tick) uint8 { return uint8(t.In.Link) })
	column(&x, "mode", func(t tick) uint8 { return uint8(t.Out.Mode) })
	column(&x, "policy", func(t tick) uint8 { return uint8(t.Out.Policy) })
	column(&x, "fault", func(t tick) uint8 { return uint8(t.Out.Fault.Code) })
	column(&x, "rules", func(t tick) int64 { return int64(t.Out.Rules) })
	column(&x, "delay", func(t tick) float64 { return t.Delay.Seconds() })
	column(&x, "state_age", func(t tick) float64 { return t.In.State.Age.Seconds() })
	column(&x, "voltage", func(t tick) float32 {
		if !reports(t, hal.HasVoltage) {
			return float32(math.NaN())
		}
		return t.In.State.Voltage
	})
	x.table("temperature", n, func(t tick) []float32 {
		if !reports(t, hal.HasTemperature) {
			return nil
		}
		return t.In.State.Temperature[:]
	})
	if log.HasTruth {
		x.table("true_vel", 3, func(t tick) []float32 { return t.Truth.Velocity[:] })
	}
	x.table("quat", 4, func(t tick) []float32 { return t.In.State.Quaternion[:] })
	x.table("gyro", 3, func(t tick) []float32 { return t.In.State.Gyro[:] })
	x.table("acceleration", 3, func(t tick) []float32 { return t.In.State.Acceleration[:] })
	x.table("lin_vel", 3, func(t tick) []float32 { return t.Out.Estimate[:] })
	x.table("q", n, func(t tick) []float32 { return t.In.State.Position[:] })
	x.table("dq", n, func(t tick) []float32 { return t.In.State.Velocity[:] })
	x.table("torque", n, func(t tick) []float32 { return t.In.State.Torque[:] })
	x.table("cmd", commands, func(t tick) []float32 { return t.Out.Commands })
	x.table("obs", observation, func(t tick) []float32 { return t.Out.Observation })
	x.table("action", action, func(t tick) []float32 { return t.Out.Action })
	x.table("target", n, func(t tick) []float32 { return t.Out.Target[:] })
	x.table("sent", n, func(t tick) []float32 { return t.Out.Command.Position[:] })
	x.table("sent_speed", n, func(t tick) []float32 { return t.Out.Command.Velocity[:] })
	x.table("sent_torque", n, func(t tick) []float32 { return t.Out.Command.Torque[:] })
	x.table("kp", n, func(t tick) []float32 { return t.Out.Command.Kp[:] })
	x.table("kd", n, func(t tick) []float32 { return t.Out.Command.Kd[:] })
	if x.err != nil {
		return 0, x.err
	}
	return x.rows, x.archive.Close()
}

func reports(t *record.Tick, signal hal.Signals) bool {
	return t.In.Link == control.LinkOK && t.In.State.Has&signal != 0
}

// arrays is an npz being written. After an error, all further arrays are skipped.
type arrays struct {
	log     *record.Log
	archive *npz.Writer
	rows    int
	err     error
}

func column[T npz.Number](x *arrays, name string, get func(*record.Tick) T) {
	pass(x, name, func(row []T, t *record.Tick) []T { return append(row, get(t)) }, x.rows)
}

// table fills what a tick lacks of its width with NaN.
func (x *arrays) table(name string, width int, get func(*record.Tick) []float32) {
	pass(x, name, func(row []float32, t *record.Tick) []float32 {
		values := get(t)
		row = append(row, values[:min(len(values), width)]...)
		for range width - len(values) {
			row = append(row, float32(math.NaN()))
		}
		return row
	}, x.rows, width)
}

// pass reads the log once more, to write one array.
func pass[T npz.Number](x *arrays, name string, appendRow func([]T, *record.Tick) []T, shape ...int) {
	if x.err != nil {
		return
	}
	log, err := x.log.Again()
	x.err = errors.Join(err, npz.Begin[T](x.archive, name, shape...))
	if x.err != nil {
		return
	}
	var batch []T
	x.err = log.Each(func(t *record.Tick) (err error) {
		batch = appendRow(batch, t)
		if len(batch) >= batchValues {
			err = npz.Append(x.archive, batch...)
			batch = batch[:0]
		}
		return err
	})
	if x.err == nil {
		x.err = npz.Append(x.archive, batch...)
	}
}
