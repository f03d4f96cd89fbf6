package parity

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/safetext"
)

// table is columns of equal length: table[column][tick]. An absent group is nil.
type table [][]float32

func newTable(columns, ticks int) table {
	t := make(table, columns)
	for i := range t {
		t[i] = make([]float32, ticks)
	}
	return t
}

// get copies one tick into row, and set one from it.
func (t table) get(tick int, row []float32) {
	for i := range min(len(t), len(row)) {
		row[i] = t[i][tick]
	}
}

func (t table) set(tick int, row []float32) {
	for i, v := range row {
		t[i][tick] = v
	}
}

// groups are a trace's columns in a policy's order.
type groups struct {
	quat, gyro, linear, accel, commands, position, velocity table
	obs, action, target                                     table
	place                                                   table // of the base, in the world
	inputs                                                  []perception.Input
	externals                                               []table // for each of those
}

func (tr *Trace) groups(spec *policy.Spec) (g groups, err error) {
	xyz := []string{"x", "y", "z"}
	named := func(prefix string, names []string) (t table) {
		if err == nil {
			t, err = tr.group(prefix, names)
		}
		return t
	}
	numbered := func(prefix string) table { return named(prefix, tr.numbers(prefix)) }
	g.quat = named("quat_", []string{"w", "x", "y", "z"})
	g.gyro = named("gyro_", xyz)
	g.linear = named("lin_vel_", xyz)
	g.accel = named("accel_", xyz)
	g.position = named("q_", spec.Joints)
	g.velocity = named("dq_", spec.Joints)
	g.target = named("target_", spec.ActionJoints())
	g.commands = numbered("cmd_")
	g.obs = numbered("obs_")
	g.action = numbered("action_")
	// A trace may hold a pos_z alone, so a part of this group is no mistake.
	g.place, _ = tr.group("pos_", xyz)
	g.inputs = perception.InputsOf(spec)
	g.externals = make([]table, len(g.inputs))
	for i, in := range g.inputs {
		prefix := strings.ToLower(ExternalPrefix(in.Name))
		if _, present := tr.columns[prefix+"0"]; present {
			g.externals[i] = named(prefix, counted(in.Size))
		}
	}
	if n := len(spec.ActionJoints()); err == nil && g.action != nil && len(g.action) != n {
		err = fmt.Errorf("%s has %d action columns, but the policy drives %d joints", tr.name, len(g.action), n)
	}
	return g, err
}

// starting lists the columns whose names begin with prefix.
func (tr *Trace) starting(prefix string) []string {
	names := slices.Sorted(maps.Keys(tr.columns))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

// numbers counts from 0, once for each column with the prefix.
func (tr *Trace) numbers(prefix string) []string { return counted(len(tr.starting(prefix))) }

// ExternalPrefix begins the names of an external term's columns.
func ExternalPrefix(name string) string { return "ext_" + name + "_" }

func counted(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// group is all of the named columns, or nil if no column has the prefix.
func (tr *Trace) group(prefix string, names []string) (table, error) {
	present := tr.starting(prefix)
	if len(present) == 0 {
		return nil, nil
	}
	var t table
	for _, name := range names {
		column, ok := tr.columns[strings.ToLower(prefix+name)]
		if !ok {
			return nil, fmt.Errorf("%s has no column %q, though it has others like it, such as %q",
				tr.name, prefix+name, safetext.Nearest(prefix+name, present))
		}
		t = append(t, column)
	}
	return t, nil
}

// InputOrder gives, for obs_0, obs_1 and so on, the index in the pipeline's
// observation: a trace lists observations in the order of the networks' inputs.
func InputOrder(p *policy.Policy) []int {
	spec := p.Spec()
	var used []string
	for i, n := range spec.Networks {
		for _, input := range p.Model(i).Inputs() {
			for _, source := range n.Inputs[input.Name] {
				name, _, _ := strings.Cut(string(source), "[")
				used = append(used, name)
			}
		}
	}
	for _, o := range spec.Observations {
		used = append(used, o.Name)
	}
	slots := p.Layout()
	rank := func(s policy.Slot) int { return slices.Index(used, spec.Observations[s.Observation].Name) }
	slices.SortStableFunc(slots, func(a, b policy.Slot) int { return rank(a) - rank(b) })
	var order []int
	for _, s := range slots {
		for i := range s.Len {
			order = append(order, s.Start+i)
		}
	}
	return order
}

// has reports whether the trace holds what a term reads. The clock and the past actions need no columns.
func (g *groups) has(t *policy.Term) bool {
	held := terms.Clock | terms.PastActions
	for input, columns := range map[terms.Inputs]table{
		terms.Orientation: g.quat, terms.Gyro: g.gyro, terms.LinearVelocity: g.linear, terms.Acceleration: g.accel,
		terms.Commands: g.commands, terms.Position: g.position, terms.Velocity: g.velocity,
	} {
		if columns != nil {
			held |= input
		}
	}
	e, _ := t.Supplied()
	for i, in := range g.inputs {
		if in.Name == e.Name && g.externals[i] != nil {
			held |= terms.External
		}
	}
	return config.TermInputs(t)&^held == 0
}

func (g *groups) read(tick int, r *policy.Readings) {
	g.quat.get(tick, r.Quaternion[:])
	g.gyro.get(tick, r.Gyro[:])
	g.linear.get(tick, r.LinearVelocity[:])
	g.accel.get(tick, r.Acceleration[:])
	g.commands.get(tick, r.Commands)
	g.position.get(tick, r.Position)
	g.velocity.get(tick, r.Velocity)
	for i, columns := range g.externals {
		columns.get(tick, r.External[i])
	}
}
