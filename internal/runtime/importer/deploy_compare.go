package importer

import (
	"math"
	"slices"
	"strconv"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// rounded reports whether a is b, as an exporter that keeps three digits writes it.
func rounded(a, b float32) bool { return math.Abs(float64(a-b)) <= 0.001+0.01*math.Abs(float64(b)) }

// comparison holds a deploy.yaml, which the draft has taken, against the env.yaml that training wrote beside it.
type comparison struct {
	*draft
	deploy, env *document
	jointSet    *jointSet
	trainedPose []float32
}

// compareEnv keeps a doubt for each setting on which the two differ. deploy.yaml is copied and edited by hand,
// so it may be another run's.
func (d *draft) compareEnv(deploy *document) {
	env := d.companion(isaacEnv)
	if env == nil {
		env = d.companion(mjlabEnv)
	}
	if env == nil || deploy.Err() != nil {
		return
	}
	c := &comparison{draft: d, deploy: deploy, jointSet: &jointSet{names: d.spec.Joints, ordered: true}}
	for _, part := range []func(){c.rate, c.pose, c.gains, c.action, c.terms} {
		// A mistake sticks to a file. What cannot be read of env.yaml must spoil neither the rest nor the import.
		if c.env == nil || c.env.Err() != nil {
			fresh, err := parseDocument(env.path)
			if err != nil {
				return
			}
			c.env = fresh
		}
		part()
	}
}

func (c *comparison) differ(what, deployed, trained string) {
	if c.env.Err() == nil {
		c.doubtf("%s and %s disagree on %s; taking %s from the first, but training had %s",
			c.deploy.name(), c.env.name(), what, deployed, trained)
	}
}

func (c *comparison) numbers(what string, deployed, trained []float32, names []string) {
	if len(deployed) == len(trained) && !slices.EqualFunc(deployed, trained, rounded) {
		c.differ(what, perName(each(deployed, number), names), perName(each(trained, number), names))
	}
}

// trained is an empty draft with the same joints, for a reader of env.yaml to fill in.
func (c *comparison) trained() *draft {
	other := newDraft(c.Options, c.found, nil)
	other.spec.Joints = c.spec.Joints
	other.spec.DefaultPose = c.spec.DefaultPose
	other.networks = c.networks
	return other
}

func (c *comparison) rate() {
	step := c.env.Get("sim", "dt")
	if c.env.format == mjlabEnv {
		step = c.env.Get("sim", "mujoco", "timestep")
	}
	hz := 1 / (readSeconds(step) * readDecimation(c.env.Get("decimation")))
	if c.spec.RateHz != 0 {
		c.numbers("the rate in Hz", []float32{float32(c.spec.RateHz)}, []float32{float32(hz)}, nil)
	}
}

// robot is Isaac Lab's. For mjlab it is absent, and the model's metadata has the pose and the gains.
func (c *comparison) robot() *yamlfile.Node { return c.env.Get("scene", "robot").Required() }

func (c *comparison) pose() {
	c.trainedPose = spread(c.jointSet, c.robot().Get("init_state", "joint_pos").Required(), c.spec.Joints, 0, float)
	c.numbers("the default pose", c.spec.DefaultPose, c.trainedPose, c.spec.Joints)
}

func (c *comparison) gains() {
	other := c.trained()
	other.readActuators(c.env, presentEntries(c.robot().Get("actuators")))
	if other.usableGains() {
		c.numbers("the stiffness", c.spec.Kp, other.spec.Kp, c.spec.Joints)
		c.numbers("the damping", c.spec.Kd, other.spec.Kd, c.spec.Joints)
	}
}

func (c *comparison) action() {
	other := c.trained()
	if c.env.format == mjlabEnv {
		c.trainedPose = c.spec.DefaultPose
		other.mjlabActions(c.env, c.jointSet)
	} else {
		other.envActions(c.env, c.jointSet)
	}
	deployed, trained := &c.spec.Action, &other.spec.Action
	if !slices.Equal(deployed.Joints, trained.Joints) {
		c.differ("the action's joints", flow(deployed.Joints), flow(trained.Joints))
	}
	scale := pick(trained.Scale, trained.Joints, deployed.Joints)
	c.numbers("the action's scale", deployed.Scale, scale, deployed.Joints)
	// An offset that is the pose in both files has been compared as the pose.
	offset := pick(trained.Offset, trained.Joints, deployed.Joints)
	isPose := func(offset, pose []float32) bool {
		return slices.EqualFunc(offset, pick(pose, c.spec.Joints, deployed.Joints), rounded)
	}
	if !isPose(deployed.Offset, c.spec.DefaultPose) || !isPose(offset, c.trainedPose) {
		c.numbers("the action's offset", deployed.Offset, offset, deployed.Joints)
	}
}

func (c *comparison) terms() {
	group := actorGroup(c.env)
	if len(c.spec.Observations) != 1 {
		return
	}
	deployed := c.spec.Observations[0].Terms
	nodes := termsOf(group)
	trained := each(nodes, func(n *yamlfile.Node) policy.Term { return c.trainedTerm(group, n) })
	sameKind := func(a, b policy.Term) bool { return a.Kind == b.Kind || b.Kind == "" }
	inOrder := slices.EqualFunc(deployed, trained, sameKind)
	if !inOrder {
		kinds := each(deployed, func(t policy.Term) string { return string(t.Kind) })
		c.differ("the observation's terms or their order", flow(kinds), flow(each(nodes, (*yamlfile.Node).Key)))
	}
	for i, t := range trained {
		j := i
		if !inOrder {
			j = slices.IndexFunc(deployed, func(other policy.Term) bool { return other.Kind == t.Kind })
		}
		if j >= 0 && t.Kind != "" {
			c.term(nodes[i].Key(), &deployed[j], &t)
		}
	}
}

// trainedTerm has no kind if neither its function nor its key is known.
func (c *comparison) trainedTerm(group, n *yamlfile.Node) policy.Term {
	function, functions := envFunction(c.env, n)
	t, known := functions[function]
	if !known {
		t = deployTerms[n.Key()]
	}
	if t.Kind == "" || t.Kind == policy.ExternalTerm {
		return policy.Term{}
	}
	if readsJoints(&t) {
		t.Of = c.jointSet.choose(n.Get("params", "asset_cfg"))
	}
	if period := n.Get("params", "period"); t.Kind == policy.Phase && period.Present() {
		t.Period = c.phase(period)
	}
	c.shape(&t, n)
	t.Frames = group.Get("history_length").IntOr(0, maxFrames, t.Frames)
	return t
}

func (c *comparison) term(name string, deployed, trained *policy.Term) {
	elements := c.elements(deployed)
	if other := c.elements(trained); readsJoints(trained) && !slices.Equal(elements, other) {
		c.differ("the joints of "+name, flow(elements), flow(other))
	}
	scale := func(t *policy.Term) []float32 {
		if t.Scale == nil {
			return slices.Repeat([]float32{1}, len(elements))
		}
		return t.Scale
	}
	c.numbers("the scale of "+name, scale(deployed), scale(trained), nil)
	if a, b := max(1, deployed.Frames), max(1, trained.Frames); a != b {
		c.differ("the history of "+name, strconv.Itoa(a), strconv.Itoa(b))
	}
	if trained.Period != 0 && trained.Period != deployed.Period {
		c.differ("the period of "+name, deployed.Period.String(), trained.Period.String())
	}
	if a, b := clipText(deployed.Clip), clipText(trained.Clip); a != b {
		c.differ("the clip of "+name, a, b)
	}
}

func clipText(r *policy.Range) string {
	if r == nil {
		return "none"
	}
	return pair(*r)
}
