package main

import (
	"strings"

	"github.com/alecthomas/kong"
)

// longHelp holds the help of flags and arguments where it is too long for a struct tag, which then says help:"${key}".
var longHelp = map[string]string{
	"bench_rate": "Sleep between runs, as a control loop at this rate does (1 to 10000). Without it, run back to back.",

	"completion_words": "For the scripts: after --, a command line whose last word is to be completed.",

	"no_rehearsal": "Do not warm the caches before each tick. That saves a little processor time, and adds delay.",

	"gamepad": "Take commands from a gamepad. With no device, from the first that there is.",

	"log":         "Record to this file, which must not exist. With --sim, nothing is recorded unless you ask.",
	"log_dir":     "Record to a new file in this folder (default: ~/.local/state/trot/logs).",
	"log_reserve": "Stop recording when the disk has only this much left (default: 100).",

	"ros":              "Join ROS 2 on this network interface; lo is this machine alone.",
	"ros_namespace":    "The namespace of the node and its topics.",
	"ros_domain":       "The ROS domain (default: ROS_DOMAIN_ID, or 0).",
	"ros_timeout":      "How long a cmd_vel stands (default: 500ms).",
	"ros_allow_arming": "Let anyone on that network stand the robot, walk it and clear its faults.",

	"socket": "Listen for commands here (default: a place of this user's, where trot monitor looks).",

	"hil_scenarios": "Scenario files. A folder stands for those in it and its sub-folders.",
	"hil_logs":      "Where the log of a failure is kept (default trot-logs).",
	"hil_port":      "Run on the robot at this port, or folder of links named by line. Its motors will move.",
	"hil_network":   "Run on the factory robot on this network interface. Its motors will move.",

	"import_preset": "Stock values, for a model with no config: genesis, himloco, legged-gym, playground-go1, " +
		"robot-lab, unitree-rl-lab or walk-these-ways.",
	"import_robot": "A preset's name, a robot.yaml or a URDF. " +
		"It names the joints that the source does not, and takes a trial walk.",
	"import_action": "The output that is the action, or a slice of it such as 'out[0:12]'.",
	"import_float16": "Round the weights in DIR to 16 bits, which is faster, " +
		"and report how far that moves a joint target.",

	"infer_inputs": "An array for each input, named as in the graph, with a leading axis of cases. " +
		"Other arrays are ignored.",
	"infer_outputs": "Where to write the outputs, as float32 and laid out likewise.",

	"replay_policy":    "For a trace, the policy to check. For logs, another policy to try on the same states.",
	"replay_tolerance": "The largest difference that passes (default: none for a log's own policy, otherwise 1e-4).",
	"replay_export":    "Write one log as a trace (.csv), or all its ticks as arrays (.npz).",

	"report_output": "The page to write (default: the log's name with .html, in this folder).",

	"run_hand_back": "Start a factory robot's own controller again after a run with no fault. " +
		"The robot then stands up.",
	"run_sim": "Run on the simulator, in virtual time. Implies --auto, and 10s if no --duration is given.",

	"sim_link": "Where to link the pty. For a robot with several lines, a folder of links.",
	"sim_as": "robot: what the host talks to. motors: the buses and IMU behind a bridge, " +
		"for the real firmware to drive.",
	"sim_scan_to": "Measure the height scans that the run at this control socket takes, and send them to it.",

	"seed": "The seed of what is random in a simulation, in place of 1 or a scenario's.",
}

// fillInLongHelp puts each text of longHelp in its place. As kong.Vars they would slow every start, since kong expands
// all of its variables anew for each flag. A key that is missing here is left for kong to refuse.
func fillInLongHelp(parser *kong.Kong) error {
	return kong.Visit(parser.Model, func(node kong.Visitable, next kong.Next) error {
		if value, isValue := node.(*kong.Value); isValue {
			key := strings.TrimSuffix(strings.TrimPrefix(value.Help, "${"), "}")
			if text, found := longHelp[key]; found {
				value.Help = text
			}
		}
		return next(nil)
	})
}
