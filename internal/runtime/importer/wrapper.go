package importer

import (
	"github.com/trotrt/trot/control/policy"
)

const (
	// The wrapper's code fixes these two, and no config records them.
	wrapperGroup      = "proprio"
	wrapperActionClip = 20
)

// readHistoryWrapper adds what legged-loco's wrapper for rsl_rl puts after the policy's observation: whole frames
// of a second group, oldest first. Only agent.yaml counts them, so the model's width must bear that out.
func (d *draft) readHistoryWrapper(env *document, set *jointSet) {
	agent, s := d.companion(agentConfig), &d.spec
	if agent == nil || !has(agent.Node, "policy", "history_length") || !has(env.Node, "observations", wrapperGroup) {
		return
	}
	frames := agent.Get("policy", "history_length").Int(0, maxFrames)
	if frames == 0 || len(s.Observations) != 1 || d.width(&s.Observations[0]) >= d.networks[0].width() {
		return
	}
	d.envGroup(env, set, env.Get("observations", wrapperGroup), wrapperGroup)
	if len(s.Observations) == 1 {
		return // it has a mistake, which env reports
	}
	s.Observations[1].History = policy.History{Frames: frames, FillFirst: true}
	d.from["history"] = agent.key("policy.history_length")
	if s.Action.Clip == nil {
		s.Action.Clip = repeat(*limit(wrapperActionClip), len(s.ActionJoints()))
		d.from["action.clip"] = "legged-loco's history wrapper"
	}
	d.doubtf("taking the %d frames of %s as legged-loco's history wrapper stacks them; a trace would confirm it",
		frames, agent.key("policy.history_length"))
}

// width counts the values of an observation that is still being read.
func (d *draft) width(o *policy.Observation) (total int) {
	for i := range o.Terms {
		t := &o.Terms[i]
		total += framesOf(o, t) * len(d.elements(t))
	}
	return total
}
