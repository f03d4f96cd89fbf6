package guess

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trotrt/trot/control/policy"
)

// Hints are values that may be training's. They are tried first, and give way to one that walks clearly better.
type Hints struct {
	numbers []numberHint
	poses   []jointsHint
	orders  []jointsHint
}

type numberHint struct {
	setting setting
	option
}

// jointsHint has names, angles, or both.
type jointsHint struct {
	file   string
	names  []string
	angles []float64
}

const (
	// maxHintBytes is read of each file, which is more than any config has.
	maxHintBytes = 1 << 20
	// mostHints for one setting keeps a folder full of configs from multiplying the walks.
	mostHints = 4
)

// hintKeys are the names that configs give to a setting, and the values that it can have.
var hintKeys = []struct {
	setting   setting
	key       *regexp.Regexp
	low, high float64
}{
	{kp, regexp.MustCompile(`^(\w+_)?(kps?|stiffness|p_gains?)$`), 0.5, 2000},
	{kd, regexp.MustCompile(`^(\w+_)?(kds?|d_gains?)$|^(joint_|dof_)?damping$`), 0.01, 100},
	{actionScale, regexp.MustCompile(`^(\w+_)?actions?_scales?$`), 0.02, 2},
	{hipShare, regexp.MustCompile(`^hip_(scale_)?reduction$`), 0.1, 1},
	{gyroScale, regexp.MustCompile(`^(\w+_)?ang_vel_scale$|^ang_vel$`), 0.01, 10},
	{linearScale, regexp.MustCompile(`^(\w+_)?lin_vel_scale$|^lin_vel$`), 0.2, 10},
	{speedScale, regexp.MustCompile(`^(\w+_)?(dof|joint)_vel_scale$|^dof_vel$`), 0.005, 1},
	{commandScale, regexp.MustCompile(`^(cmd|commands?)_scales?$`), 0.1, 10},
	{phasePeriod, regexp.MustCompile(`^(\w+_)?(period|cycle_time)$`), 0.2, 2},
	{armature, regexp.MustCompile(`^(\w+_)?armature$`), 0.001, 1},
	{rate, regexp.MustCompile(`^(control|policy)_(freq|frequency|rate|hz)$`), 30, 500},
}

var (
	comment = regexp.MustCompile(`(?m)(#|//).*$`)
	// token is a name, with the sign that makes it a key, or a number.
	token     = regexp.MustCompile(`([A-Za-z_][\w]*)['"]?[ \t]*([:=])?|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
	periodKey = regexp.MustCompile(`^(control|ctrl|step|policy)_dt$`)
	anglesKey = regexp.MustCompile(`default\w*_(angles?|pos|pose|positions?)$|^stand_pos$|joint_pos$`)
)

// ReadFile looks for keys that it knows in a config of any format, be it YAML, JSON or Python. It runs nothing, and
// passes over a file that cannot be read. joints are the names of the robot's.
func (h *Hints) ReadFile(path string, joints []string) {
	f, err := os.Open(path)
	if err != nil {
		return
	}
	defer f.Close()
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	if text, err := io.ReadAll(transform.NewReader(io.LimitReader(f, maxHintBytes), decoder)); err == nil {
		h.read(filepath.Base(path), string(text), joints)
	}
}

// entry is a name in a config, and the numbers up to the next name.
type entry struct {
	name    string
	isKey   bool
	numbers []float64
}

func entries(text string) (all []entry) {
	text = comment.ReplaceAllString(strings.ReplaceAll(text, "\r", "\n"), "")
	for _, m := range token.FindAllStringSubmatch(text, -1) {
		if m[1] != "" {
			all = append(all, entry{name: m[1], isKey: m[2] != ""})
		} else if v, err := strconv.ParseFloat(m[0], 64); err == nil && all != nil {
			all[len(all)-1].numbers = append(all[len(all)-1].numbers, v)
		}
	}
	return all
}

func (h *Hints) read(file, text string, joints []string) {
	all := entries(text)
	named := jointsHint{file: file}
	for i, e := range all {
		if slices.Contains(joints, e.name) {
			h.addJoint(&named, e, len(joints))
		}
		if !e.isKey {
			continue
		}
		// The numbers may come after a name or two, as in stiffness = {'joint': 20.} or kp: np.array([20, 20]).
		for _, next := range all[i:min(i+3, len(all))] {
			if next.numbers != nil {
				h.addEntry(file, strings.ToLower(e.name), next.numbers)
				break
			}
		}
	}
}

// addJoint gathers a run of all the joints' names. That is a pose if each has a number, and else an order.
func (h *Hints) addJoint(run *jointsHint, e entry, joints int) {
	if slices.Contains(run.names, e.name) {
		*run = jointsHint{file: run.file}
	}
	run.names = append(run.names, e.name)
	if e.isKey && len(e.numbers) == 1 {
		run.angles = append(run.angles, e.numbers[0])
	}
	switch {
	case len(run.names) < joints:
		return
	case len(run.angles) == joints:
		h.addPose(*run)
	case len(h.orders) < mostHints:
		h.orders = append(h.orders, *run)
	}
	*run = jointsHint{file: run.file}
}

func (h *Hints) addEntry(file, key string, numbers []float64) {
	const fewestJoints = 8 // of a quadruped, so a shorter list is not one of joints
	switch {
	case anglesKey.MatchString(key) && len(numbers) >= fewestJoints:
		h.addPose(jointsHint{file: file, angles: numbers})
	case periodKey.MatchString(key):
		h.add(rate, option{value: math.Round(1 / numbers[0]), file: file})
	}
	for _, known := range hintKeys {
		if !known.key.MatchString(key) {
			continue
		}
		o := option{value: numbers[0], file: file}
		switch {
		case known.setting == commandScale:
			o.yaw = numbers[min(2, len(numbers)-1)]
		case known.setting == actionScale && len(numbers) >= fewestJoints:
			o.value = median(numbers) // the hips' may be less, and the wheels' more
		}
		h.add(known.setting, o)
	}
}

func (h *Hints) addPose(p jointsHint) {
	same := func(other jointsHint) bool { return slices.Equal(other.angles, p.angles) }
	isAngle := func(v float64) bool { return math.Abs(v) <= 2*math.Pi }
	fit := len(p.angles) > 0 && isAngle(slices.Min(p.angles)) && isAngle(slices.Max(p.angles))
	if fit && len(h.poses) < mostHints && !slices.ContainsFunc(h.poses, same) {
		h.poses = append(h.poses, p)
	}
}

// add takes a value that the setting can have, unless it has enough of them.
func (h *Hints) add(s setting, o option) {
	count := 0
	for _, other := range h.numbers {
		if other.setting != s {
			continue
		}
		count++
		if other.value == o.value && other.yaw == o.yaw || count == mostHints {
			return
		}
	}
	for _, known := range hintKeys {
		within := func(v float64) bool { return known.low <= v && v <= known.high }
		if known.setting == s && within(o.value) && (s != commandScale || within(o.yaw)) {
			h.numbers = append(h.numbers, numberHint{s, o})
		}
	}
}

// AddSpec takes what an importer could read from a file that leaves the terms or the joint order open.
func (h *Hints) AddSpec(file string, s *policy.Spec) {
	short := func(v float64) float64 { return math.Round(v*1e4) / 1e4 } // undoes float32
	h.addPose(jointsHint{file, s.Joints, widen(s.DefaultPose)})
	h.add(rate, option{value: s.RateHz, file: file})
	h.add(kp, option{value: short(median(widen(s.Kp))), file: file})
	h.add(kd, option{value: short(median(widen(s.Kd))), file: file})
	if s.Action.Scale != nil {
		h.add(actionScale, option{value: short(median(widen(s.Action.Scale))), file: file})
	}
}
