package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/model"
)

// preset holds a framework's stock training values for a Unitree quadruped.
type preset struct {
	legs        string // the order of the legs
	byPart      bool   // all hips, then all thighs, then all calves
	pose        pose
	kp, kd      float32
	commands    []policy.Command // nil where the framework has no single stock range
	terms       []policy.Term
	history     policy.History
	clip        float32 // on the observation; 0 is none
	isaac       bool    // clip each term before scaling it, and the target in place of the action
	scale, hips float32 // of the action
	actionClip  float32
	unclamped   bool // training lets targets pass the joints' ranges
	rough       bool // the model may take legged_gym's height scan too
	chained     bool // an adaptation module feeds a body
	caveat      string
}

// pose has the right hips mirror the left.
type pose struct{ leftHip, frontThigh, rearThigh, calf float32 }

// These are the orders of the legs in Unitree's SDK and in Isaac Gym.
const (
	sdkLegs = "FR FL RR RL"
	gymLegs = "FL FR RL RR"
)

// unitreeJoints names a Unitree quadruped's joints, leg by leg: the hip, the thigh and the calf.
func unitreeJoints(legs string) (names []string) {
	for leg := range strings.FieldsSeq(legs) {
		names = append(names, leg+"_hip_joint", leg+"_thigh_joint", leg+"_calf_joint")
	}
	return names
}

var (
	gymPose = pose{0.1, 0.8, 1, -1.5}

	gravity    = term(policy.Gravity)
	position   = term(policy.JointPosition)
	speed      = term(policy.JointVelocity, 0.05)
	lastAction = term(policy.LastAction)
	gyro       = term(policy.AngularVelocity, 0.25)
	command    = term(policy.CommandTerm)
	gymCommand = term(policy.CommandTerm, 2, 2, 0.25)
)

func term(kind policy.Kind, scale ...float32) policy.Term {
	return policy.Term{Kind: kind, Scale: scale}
}

var presets = map[string]preset{
	"legged-gym": {
		legs: gymLegs, pose: gymPose, kp: 20, kd: 0.5, commands: velocity(*limit(1), *limit(1), *limit(1)),
		terms: []policy.Term{term(policy.LinearVelocity, 2), gyro, gravity, gymCommand, position, speed, lastAction},
		clip:  100, scale: 0.25, hips: 0.25, actionClip: 100, unclamped: true, rough: true,
	},
	"himloco": {
		legs: gymLegs, pose: gymPose, kp: 40, kd: 1,
		terms:   []policy.Term{gymCommand, gyro, gravity, position, speed, lastAction},
		history: policy.History{Frames: 6, NewestFirst: true},
		clip:    100, scale: 0.25, hips: 0.25, actionClip: 100, unclamped: true,
	},
	"genesis": {
		legs: sdkLegs, pose: pose{0, 0.8, 1, -1.5}, kp: 20, kd: 0.5,
		commands: velocity(policy.Range{0, 0.5}, policy.Range{}, policy.Range{}),
		terms:    []policy.Term{gyro, gravity, gymCommand, position, speed, lastAction},
		scale:    0.25, hips: 0.25, actionClip: 100, unclamped: true,
		caveat: "Genesis's example trains at vx = 0.5 alone, so standing still is outside its training; " +
			"if yours covered more, widen `commands`",
	},
	"playground-go1": {
		legs: sdkLegs, pose: pose{-0.1, 0.9, 0.9, -1.8}, kp: 35, kd: 0.5,
		commands: velocity(*limit(1.5), *limit(0.8), *limit(1.2)),
		terms: []policy.Term{
			term(policy.LinearVelocity), term(policy.AngularVelocity), gravity,
			position, term(policy.JointVelocity), lastAction, command,
		},
		scale: 0.5, hips: 0.5, // MuJoCo clamps its targets
	},
	"robot-lab": {
		legs: sdkLegs, pose: pose{0, 0.8, 0.8, -1.5}, kp: 25, kd: 0.5,
		terms: []policy.Term{gyro, gravity, command, position, speed, lastAction},
		clip:  100, isaac: true, scale: 0.25, hips: 0.125, actionClip: 100, unclamped: true,
	},
	"unitree-rl-lab": {
		legs: gymLegs, byPart: true, pose: gymPose, kp: 25, kd: 0.5,
		terms: []policy.Term{term(policy.AngularVelocity, 0.2), gravity, command, position, speed, lastAction},
		clip:  100, isaac: true, scale: 0.25, hips: 0.25, actionClip: 100, unclamped: true,
	},
	"walk-these-ways": {
		legs: gymLegs, pose: gymPose, kp: 20, kd: 0.5,
		commands: append(velocity(*limit(1), *limit(0.6), *limit(1)), []policy.Command{
			{Name: "body_height", Range: policy.Range{-0.25, 0.15}},
			{Name: "step_frequency", Range: policy.Range{2, 4}, Default: 3},
			{Name: "gait_phase", Range: policy.Range{0, 1}, Default: 0.5},
			{Name: "gait_offset", Range: policy.Range{0, 1}},
			{Name: "gait_bound", Range: policy.Range{0, 1}},
			{Name: "stance_fraction", Range: policy.Range{0.5, 0.5}, Default: 0.5},
			{Name: "swing_height", Range: policy.Range{0.03, 0.35}, Default: 0.08},
			{Name: "pitch", Range: policy.Range{-0.4, 0.4}},
			{Name: "roll"},
			{Name: "stance_width", Range: policy.Range{0.1, 0.45}, Default: 0.33},
			{Name: "stance_length", Range: policy.Range{0.35, 0.45}, Default: 0.4},
			{Name: "auxiliary"},
		}...),
		terms: []policy.Term{
			gravity, term(policy.CommandTerm, 2, 2, 0.25, 2, 1, 1, 1, 1, 1, 0.15, 0.3, 0.3, 1, 1, 1), position, speed,
			lastAction, {Kind: policy.LastAction, Delay: 1},
			{
				Kind: policy.GaitClock,
				Of:   []string{"step_frequency", "gait_phase", "gait_offset", "gait_bound", "stance_fraction"},
			},
		},
		history: policy.History{Frames: 30},
		clip:    100, scale: 0.25, hips: 0.125, actionClip: 10, unclamped: true, chained: true,
	},
}

// Presets lists the presets' names.
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

func (d *draft) readPreset() error {
	p, s := presets[d.Preset], &d.spec
	d.source = "preset " + d.Preset
	if err := d.openPreset(&p); err != nil {
		return err
	}
	p.fillJoints(s)
	d.setBeyondRange(p.unclamped, d.source)
	s.RateHz = usualRate
	s.Commands = p.commands
	keys := []string{"rate_hz", "joints", "default_pose", "gains.kp", "gains.kd", "commands", "action.scale"}
	for _, key := range keys {
		d.from[key] = d.source
	}
	if err := d.rename(); err != nil {
		return err
	}

	o := policy.Observation{Name: "obs", Terms: slices.Clone(p.terms), History: p.history}
	clips := repeat(*limit(p.actionClip), len(s.Joints))
	if p.isaac {
		for i := range o.Terms {
			o.Terms[i].Clip = limit(p.clip)
			o.Terms[i].ClipFirst = true
		}
		s.Action.TargetClip = clips
		d.from["action.target_clip"] = d.source
	} else if p.actionClip > 0 {
		s.Action.Clip = clips
		d.from["action.clip"] = d.source
	}
	if p.clip > 0 && !p.isaac {
		o.Clip = limit(p.clip)
	}
	const flat, grid = 48, 17 * 11 // legged_gym's observation on flat ground, and the points of its scan
	if p.rough && d.networks[0].width() == flat+grid {
		d.addTerm(&o, gymScan(), "legged_gym's stock grid")
	}
	s.Observations = []policy.Observation{o}
	d.widthAdvice = "a preset fits only a policy trained with the framework's stock observation; " + tryGuess
	if p.caveat != "" {
		d.doubtf("%s", p.caveat)
	}
	return nil
}

// openPreset opens the preset's models. A chain may have been exported as one file, which then takes the
// observation alone and gives the action.
func (d *draft) openPreset(p *preset) error {
	const history, joints = 30 * 70, 12 // walk-these-ways stacks 30 frames of 70 values
	if p.chained && d.openModels(false, "") == nil && d.networks[0].width() == history {
		fits := func(out model.Port) bool { return out.Len() == joints }
		if d.Action != "" || slices.ContainsFunc(d.networks[0].outputs, fits) {
			return nil
		}
	}
	return d.openModels(p.chained, "")
}

func (p *preset) fillJoints(s *policy.Spec) {
	names := unitreeJoints(p.legs)
	for i := range names {
		leg, part := i/3, i%3
		if p.byPart {
			leg, part = i%4, i/4
		}
		name := names[3*leg+part]
		rear, right := name[0] == 'R', name[1] == 'R'
		angles := [3]float32{p.pose.leftHip, p.pose.frontThigh, p.pose.calf}
		if right {
			angles[0] = 0 - angles[0] // not -0
		}
		if rear {
			angles[1] = p.pose.rearThigh
		}
		s.Joints = append(s.Joints, name)
		s.DefaultPose = append(s.DefaultPose, angles[part])
		s.Kp = append(s.Kp, p.kp)
		s.Kd = append(s.Kd, p.kd)
		s.Action.Scale = append(s.Action.Scale, [3]float32{p.hips, p.scale, p.scale}[part])
	}
}
