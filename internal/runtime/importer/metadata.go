package importer

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
)

// mjlabTerms are the labels of mjlab's stock tasks, and of the functions behind them.
var mjlabTerms = map[string]policy.Term{
	"base_lin_vel":      {Kind: policy.LinearVelocity},
	"base_ang_vel":      {Kind: policy.AngularVelocity},
	"projected_gravity": {Kind: policy.Gravity},
	"command":           {Kind: policy.CommandTerm},
	"velocity_commands": {Kind: policy.CommandTerm},
	"joint_pos":         {Kind: policy.JointPosition},
	"joint_pos_rel":     {Kind: policy.JointPosition},
	"joint_vel":         {Kind: policy.JointVelocity},
	"joint_vel_rel":     {Kind: policy.JointVelocity},
	"actions":           {Kind: policy.LastAction},
	"last_action":       {Kind: policy.LastAction},
	"phase":             {Kind: policy.Phase},
	"gait_phase":        {Kind: policy.Phase},
	"height_scan":       unknownScan(0),
}

// metadata is what mjlab stores in an ONNX file. As with a YAML file, the first mistake sticks.
type metadata struct {
	file   string
	values map[string]string
	err    error
}

func (d *draft) metadata() *metadata {
	return &metadata{file: d.networks[0].path, values: d.networks[0].model.Metadata()}
}

func (m *metadata) key(key string) string { return filepath.Base(m.file) + " metadata " + key }

func (m *metadata) fail(key, format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf("%s: metadata %s: %s", m.file, key, safetext.Sprintf(format, args...))
	}
}

// An early exporter wrote inner lists in brackets, and the present one joins them with semicolons.
var innerList = regexp.MustCompile(`[\[(][^\[\]()]*[\])]`)

func (m *metadata) list(key string) []string {
	text := innerList.ReplaceAllStringFunc(m.values[key], func(inner string) string {
		return strings.ReplaceAll(inner[1:len(inner)-1], ",", ";")
	})
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return each(strings.Split(text, ","), strings.TrimSpace)
}

// numbers parses one number, or count of them, as count numbers.
func (m *metadata) numbers(key string, texts []string, count int) []float32 {
	if len(texts) != 1 && len(texts) != count {
		m.fail(key, "found %d numbers, expected 1 or %d", len(texts), count)
		return make([]float32, count)
	}
	values := each(texts, func(text string) float32 {
		if v, ok := infinite(text); ok && strings.HasSuffix(key, "clip") {
			return v
		}
		v, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			m.fail(key, "found %.60q, expected a finite number", text)
		}
		return float32(v)
	})
	return slices.Repeat(values, count/len(values))
}

// ofTerm is count numbers for the i-th term, under a key's present or early spelling. It is nil where none are given.
func (m *metadata) ofTerm(setting string, i, count int) []float32 {
	terms := len(m.list("observation_names"))
	for _, key := range []string{"observation_terms_" + setting, "observation_term_" + setting} {
		entries := m.list(key)
		switch {
		case entries == nil:
		case len(entries) != terms:
			m.fail(key, "found %d entries, expected one for each of %d terms", len(entries), terms)
		case entries[i] != "None":
			return m.numbers(key, strings.Split(entries[i], ";"), count)
		}
	}
	return nil
}

// readMetadata reads the model that has been opened.
func (d *draft) readMetadata(*document) error {
	m, s := d.metadata(), &d.spec
	d.source = "the metadata of " + m.file
	d.metadataJoints(m)
	perJoint := func(field, key string) []float32 {
		d.from[field] = m.key(key)
		return m.numbers(key, m.list(key), len(s.Joints))
	}
	s.Kp = perJoint("gains.kp", "joint_stiffness")
	s.Kd = perJoint("gains.kd", "joint_damping")
	if isPlaceholder(s.Kp, s.Kd) {
		s.Kp, s.Kd = nil, nil
	}
	if env := d.companion(mjlabEnv); env != nil {
		d.readMjlabEnv(env, m.list("observation_names"))
		if err := cmp.Or(m.err, env.Err()); err != nil {
			return err
		}
	} else {
		s.Action.Scale = perJoint("action.scale", "action_scale")
		d.metadataTerms(m)
		d.readAgent()
	}
	if m.err != nil {
		return m.err
	}
	gainsFromMetadata := d.Kp == nil && d.from["gains.kp"] == m.key("joint_stiffness")
	if gainsFromMetadata && !gainsFollowScale(s.Kp, pick(s.Action.Scale, s.ActionJoints(), s.Joints)) {
		d.doubtf("the gains in the metadata may be in the order of the actuators, not of the joints, " +
			"as some mjlab versions write them; compare `gains` with training")
	}
	return d.rename()
}

// isPlaceholder recognises the gains that mjlab writes for a motor that its own code controls.
func isPlaceholder(kp, kd []float32) bool { return all(kp, 1) && all(kd, 0) }

func (d *draft) metadataTerms(m *metadata) {
	o := policy.Observation{Name: "obs", History: isaacHistory}
	for i, name := range m.list("observation_names") {
		t, known := mjlabTerms[name]
		if !known {
			m.fail("observation_names", "%s", unknownTerm(name, mjlabTerms))
			return
		}
		if t.Kind == policy.Phase {
			d.restPhase(&t, true)
			t.Period = d.flagPeriod()
			if t.Period == 0 {
				m.fail("observation_names", "the period of %q is not in the metadata; "+
					"give it with --phase-period, or put the run's env.yaml beside the model", name)
			}
		}
		t.Scale = m.ofTerm("scale", i, max(1, len(d.elements(&t))))
		t.ClipFirst = true
		if r := m.ofTerm("clip", i, 2); r != nil && policy.Range(r) != noLimit {
			t.Clip = (*policy.Range)(r)
		}
		if frames := m.ofTerm("history_length", i, 1); frames != nil {
			t.Frames = int(min(max(frames[0], 0), maxFrames))
			if float32(t.Frames) != frames[0] {
				m.fail("observation_terms_history_length", "found %g, expected a whole number from 0 to %d",
					frames[0], maxFrames)
			}
		}
		if flat := m.ofTerm("flatten_history_dim", i, 1); t.Frames > 1 && flat != nil && flat[0] == 0 {
			m.fail("observation_terms_flatten_history_dim", notFlat)
		}
		d.addTerm(&o, t, m.key("observation_names: "+name))
	}
	d.spec.Observations = []policy.Observation{o}
	d.from["history"] = m.key("observation_terms_history_length")
	if m.list("observation_terms_scale") == nil && m.list("observation_term_scale") == nil {
		d.doubtf("this metadata records no observation scales or history; " +
			"taking every scale as 1, as in mjlab's stock tasks on flat ground; " +
			"the run's env.yaml, put beside the model, gives them")
		d.widthAdvice = cmp.Or(d.widthAdvice, "older mjlab exporters do not record a history")
	}
}

// gainsFollowScale reports whether joints with one action scale have one stiffness.
// mjlab derives the first from the second.
func gainsFollowScale(kp, scale []float32) bool {
	for i := range kp {
		if kp[slices.Index(scale, scale[i])] != kp[i] && !all(scale, scale[0]) {
			return false
		}
	}
	return true
}
