package importer

import (
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// This file has what training did outside the task: the trainer's wrappers, and the curriculum.

// normaliserKeys are where agent.yaml says that the observation was normalised.
var normaliserKeys = [][]string{
	{"empirical_normalization"}, {"policy", "actor_obs_normalization"}, {"actor", "obs_normalization"}, // rsl_rl
	{"normalize_input"},                                                    // Stable-Baselines3
	{"params", "config", "normalize_input"},                                // rl_games
	{"agent", "state_preprocessor"}, {"agent", "observation_preprocessor"}, // skrl
}

// isOn reads a switch, or the name of a class that stands in for one.
func isOn(root *yamlfile.Node, keys ...string) bool {
	if !has(root, keys...) {
		return false
	}
	n := root.Get(keys...)
	off := []string{"false", "no", "off", "none", "0"}
	return n.IsMap() || n.IsList() || !slices.Contains(off, strings.ToLower(n.Text()))
}

// readTrainer follows the reading of a policy that has an agent.yaml beside it.
func (d *draft) readTrainer() {
	agent := d.companion(agentConfig)
	if agent == nil {
		return
	}
	normalised := slices.ContainsFunc(normaliserKeys, func(keys []string) bool { return isOn(agent.Node, keys...) })
	if n := d.networks[0]; normalised && !n.normalises() {
		d.doubtf("%s says that training normalised the observation, but %s does not begin with a normaliser; "+
			"export it with its normaliser", agent.name(), fileName(n.path))
	}
	if has(agent.Node, "params", "env") {
		d.readRLGames(agent)
	}
	if isOn(agent.Node, "models", "policy", "clip_actions") {
		d.doubtf("%s says that skrl clipped the action to the task's action space, which no file records; "+
			"if that has bounds, set `action.clip`", agent.name())
	}
}

// readRLGames takes the clips of Isaac Lab's wrapper for rl_games.
func (d *draft) readRLGames(agent *document) {
	s, wrapper := &d.spec, agent.Get("params", "env")
	if r := readLimit(wrapper.Get("clip_observations")); r != nil {
		for i := range s.Observations {
			s.Observations[i].Clip = r
		}
		d.from["clip"] = agent.key("params.env.clip_observations")
	}
	r := readLimit(wrapper.Get("clip_actions"))
	if r == nil {
		return
	}
	s.Action.Clip = repeat(*r, len(s.ActionJoints()))
	d.from["action.clip"] = agent.key("params.env.clip_actions")
	if r[1] != 1 {
		d.doubtf("%s has clip_actions %g, which was taken as a plain clip; rl_games may instead clip to ±1 and "+
			"multiply by it, so compare with a trace from training", agent.name(), r[1])
	}
}

// curricula name the function that widens each axis of the velocity command in unitree_rl_lab.
var curricula = []struct{ axis, function string }{
	{"lin_vel_x", "lin_vel_cmd_levels"}, {"lin_vel_y", "lin_vel_cmd_levels"}, {"ang_vel_z", "ang_vel_cmd_levels"},
}

// narrowCommands keeps a command within `ranges`, where no curriculum widened that to `limit_ranges`.
func (d *draft) narrowCommands() {
	env := d.companion(isaacEnv)
	if env == nil || len(d.spec.Commands) != len(curricula) || !env.Get("commands").IsMap() {
		return
	}
	commands := where(env.Get("commands").Entries(), func(n *yamlfile.Node) bool {
		return has(n, "limit_ranges") && has(n, "ranges")
	})
	functions, known := commandCurricula(env)
	if len(commands) != 1 || !known {
		return
	}
	for i, c := range curricula {
		trained := readPair(commands[0].Get("ranges", c.axis))
		command := &d.spec.Commands[i]
		if trained == nil || slices.Contains(functions, c.function) {
			continue
		}
		narrow := policy.Range{max(trained[0], command.Range[0]), min(trained[1], command.Range[1])}
		if narrow == command.Range || narrow[0] > narrow[1] {
			continue
		}
		d.warnf("%s gets the range %s, not %s: the curriculum in %s has no %s, so training never left `ranges`",
			command.Name, pair(narrow), pair(command.Range), env.name(), c.function)
		command.Range = narrow
		d.from["commands"] += "; " + command.Name + " from " + env.key("ranges")
	}
}

// commandCurricula lists the curriculum's functions. They are not known if the file has no such section,
// or if a function of a fork's own looks like one that widens commands.
func commandCurricula(env *document) (functions []string, known bool) {
	known = slices.ContainsFunc(env.Entries(), func(n *yamlfile.Node) bool { return n.Key() == "curriculum" })
	if !env.Get("curriculum").IsMap() {
		return nil, known
	}
	for _, n := range where(env.Get("curriculum").Entries(), func(n *yamlfile.Node) bool { return has(n, "func") }) {
		function := lastName(n.Get("func").Text())
		ofCommands := strings.Contains(function, "cmd") || strings.Contains(function, "command")
		if ofCommands && !strings.HasSuffix(function, "_vel_cmd_levels") {
			known = false
		}
		functions = append(functions, function)
	}
	return functions, known
}
