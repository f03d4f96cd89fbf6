package config

import (
	"math"
	"path"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

const (
	// maxDimension only bounds what a mistyped size can ask for.
	maxDimension = 1 << 20
	// maxSlowTicks is package policy's own limit, which is checked here too so that 0 is refused.
	maxSlowTicks = 250
)

// noLimit is the range of what is not clipped.
var noLimit = policy.Range{-math.MaxFloat32, math.MaxFloat32}

func readSpec(root *yamlfile.Node, name string) policy.Spec {
	root.Format(PolicyFormat)
	root.Keys("format", "name", "rate_hz", "joints", "default_pose", "gains", "commands", "observations",
		"networks", "action", "doubts", "armature")
	s := policy.Spec{Name: name, RateHz: root.Get("rate_hz").Float(), Joints: root.Get("joints").Required().Texts()}
	if n := root.Get("name"); n.Present() {
		s.Name = n.Text()
	}
	s.DefaultPose = numbers(root.Get("default_pose").Required(), s.Joints)
	gains := root.Get("gains").Required().Keys("kp", "kd")
	s.Kp = numbers(gains.Get("kp").Required(), s.Joints)
	s.Kd = numbers(gains.Get("kd").Required(), s.Joints)
	s.Armature = numbers(root.Get("armature"), s.Joints)
	s.Commands = readCommands(root.Get("commands"))
	s.Action = readAction(root.Get("action").Required(), &s)
	for _, n := range root.Get("observations").Required().Entries() {
		s.Observations = append(s.Observations, readObservation(n, &s))
	}
	for _, n := range root.Get("networks").Required().Items() {
		s.Networks = append(s.Networks, readNetwork(n))
	}
	s.Doubts = readDoubts(root.Get("doubts"))
	return s
}

// numbers reads one number per name, or none when the value is absent. Patterns must cover every name.
func numbers(n *yamlfile.Node, names []string) []float32 {
	if !n.Present() {
		return nil
	}
	out := make([]float32, len(names))
	for i, each := range n.Each(names) {
		if !each.Present() {
			n.Fail("no pattern matches %q; add it, or end with a \"*\"", names[i])
		}
		out[i] = float32(each.Float())
	}
	return out
}

// readClip reads a limit L, meaning ±L, or [low, high].
func readClip(n *yamlfile.Node) *policy.Range {
	if !n.Present() {
		return nil
	}
	if n.IsList() {
		lo, hi := n.Range()
		return &policy.Range{float32(lo), float32(hi)}
	}
	limit := float32(n.Float())
	if limit <= 0 {
		n.Fail("a clip of %g leaves nothing; give a positive limit, or leave the key out", limit)
	}
	return &policy.Range{-limit, limit}
}

// readClips reads one clip for all joints, a list of [low, high] pairs, or name patterns.
func readClips(n *yamlfile.Node, joints []string) []policy.Range {
	if !n.Present() {
		return nil
	}
	listOfPairs := n.IsList() && len(n.Items()) > 0 && n.Items()[0].IsList()
	if !n.IsMap() && !listOfPairs {
		return slices.Repeat([]policy.Range{*readClip(n)}, len(joints))
	}
	out := make([]policy.Range, len(joints))
	for i, each := range n.Each(joints) {
		out[i] = noLimit
		if each.Present() {
			out[i] = *readClip(each)
		}
	}
	return out
}

func readCommands(n *yamlfile.Node) []policy.Command {
	stock := policy.VelocityCommands()
	if !n.Present() {
		return stock
	}
	var out []policy.Command
	for _, item := range n.Items() {
		item.Keys("name", "range", "default")
		c := policy.Command{Name: item.Get("name").Text(), Range: noLimit}
		def := item.Get("default")
		if i := slices.IndexFunc(stock, func(v policy.Command) bool { return v.Name == c.Name }); i >= 0 {
			c = stock[i]
		} else if !def.Present() {
			item.Fail("%q is not vx, vy or yaw_rate, so it needs a `default`", c.Name)
		}
		if def.Present() {
			c.Default = float32(def.Float())
		}
		if r := item.Get("range"); r.Present() {
			lo, hi := r.Range()
			c.Range = policy.Range{float32(lo), float32(hi)}
		}
		out = append(out, c)
	}
	return out
}

func readAction(n *yamlfile.Node, s *policy.Spec) policy.Action {
	n.Keys("from", "joints", "control", "clip", "blend", "scale", "offset", "to_limits", "smoothing", "target_clip",
		"beyond_range")
	a := policy.Action{From: policy.Source(n.Get("from").Text()), Joints: n.Get("joints").Texts()}
	joints := (&policy.Spec{Joints: s.Joints, Action: a}).ActionJoints()
	a.Control = readControls(n.Get("control"), joints)
	a.Clip = readClips(n.Get("clip"), joints)
	a.Blend = float32(n.Get("blend").FloatIn(0, 1, 0))
	// Required, since the silent default of 1 would quadruple most policies' steps.
	a.Scale = numbers(n.Get("scale").Required(), joints)
	a.Offset = numbers(n.Get("offset"), joints)
	a.ToLimits = readClips(n.Get("to_limits"), joints)
	a.Smoothing = float32(n.Get("smoothing").FloatIn(0, 1, 0))
	a.TargetClip = readClips(n.Get("target_clip"), joints)
	a.TorqueBeyondRange = n.Get("beyond_range").Choice("clamp", "torque") == 1
	return a
}

// readControls reads a kind of control for each joint. One that no pattern matches takes a position.
func readControls(n *yamlfile.Node, joints []string) []policy.Control {
	if !n.Present() {
		return nil
	}
	words := []string{
		string(policy.PositionControl), string(policy.RelativeControl),
		string(policy.SpeedControl), string(policy.TorqueControl),
	}
	var out []policy.Control
	for _, each := range n.Each(joints) {
		out = append(out, policy.Control(words[each.Choice(words...)]))
	}
	return out
}

func readNetwork(n *yamlfile.Node) policy.Network {
	n.Keys("name", "file", "golden", "dims", "inputs", "state", "every_ticks", "delay_ticks")
	net := policy.Network{
		Name:   n.Get("name").Text(),
		File:   path.Clean(n.Get("file").Text()),
		Inputs: map[string][]policy.Source{},
	}
	if golden := n.Get("golden"); golden.Present() {
		net.Golden = path.Clean(golden.Text())
	}
	for _, in := range n.Get("inputs").Required().Entries() {
		sources := []*yamlfile.Node{in}
		if in.IsList() {
			sources = in.Items()
		}
		for _, s := range sources {
			net.Inputs[in.Key()] = append(net.Inputs[in.Key()], policy.Source(s.Text()))
		}
	}
	net.State = readMap(n.Get("state"), (*yamlfile.Node).Text)
	net.Dims = readMap(n.Get("dims"), func(d *yamlfile.Node) int { return d.Int(1, maxDimension) })
	net.Every = n.Get("every_ticks").IntOr(1, maxSlowTicks, 0)
	net.Delay = n.Get("delay_ticks").IntOr(1, maxSlowTicks, 0)
	return net
}

func readMap[T any](n *yamlfile.Node, read func(*yamlfile.Node) T) map[string]T {
	if len(n.Entries()) == 0 {
		return nil
	}
	out := map[string]T{}
	for _, e := range n.Entries() {
		out[e.Key()] = read(e)
	}
	return out
}
