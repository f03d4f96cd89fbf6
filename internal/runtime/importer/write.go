package importer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
)

// writer builds policy.yaml, and keeps the values that a user should look over.
type writer struct {
	strings.Builder
	*draft
	values []Value
}

func (d *draft) write() (string, []Value) {
	w, s := &writer{draft: d}, &d.spec
	w.line("", "Imported from "+d.source+". Comments say where each value came from.")
	w.line(fmt.Sprintf("format: %d", config.PolicyFormat), "")
	w.doubts()
	if s.Name != "" {
		w.line("name: "+quote(s.Name), "")
	}
	w.value("rate_hz", strconv.FormatFloat(s.RateHz, 'g', -1, 64))
	w.value("joints", flow(each(s.Joints, quote)))
	w.value("default_pose", perName(each(s.DefaultPose, number), s.Joints))
	w.line("gains:", "")
	w.value("gains.kp", perName(each(s.Kp, number), s.Joints))
	w.value("gains.kd", perName(each(s.Kd, number), s.Joints))
	if s.Armature != nil {
		w.value("armature", perName(each(s.Armature, number), s.Joints))
	}
	w.commands()
	w.line("observations:", "")
	for i := range s.Observations {
		w.observation(&s.Observations[i])
	}
	w.line("networks:", "")
	for i := range s.Networks {
		w.network(&s.Networks[i])
	}
	w.action()
	return w.String(), w.values
}

func (w *writer) line(text, remark string) {
	if remark != "" && text != "" {
		text += " "
	}
	if remark != "" {
		text += "# " + comment(remark)
	}
	w.WriteString(text + "\n")
}

// value writes the last part of a dotted key. What does not fit a line goes below its comment.
func (w *writer) value(key, value string) {
	w.values = append(w.values, Value{key, value, w.from[key]})
	indent, name := "", key
	if _, last, nested := strings.Cut(key, "."); nested {
		indent, name = "  ", last
	}
	const punctuation = len(":  #")
	if len(indent+name+value+w.from[key]) < lineWidth-punctuation || !strings.ContainsAny(value[:1], "[{") {
		w.line(indent+name+": "+value, w.from[key])
		return
	}
	w.line(indent+name+":", w.from[key])
	w.line(wrap(value, indent+"  "), "")
}

func (w *writer) commands() {
	if len(w.spec.Commands) == 0 {
		w.value("commands", "[]") // with no list, a policy takes the velocity commands
		return
	}
	w.line("commands:", w.from["commands"])
	var ranges []string
	for _, c := range w.spec.Commands {
		fields := []string{"name: " + quote(c.Name), "range: " + pair(c.Range)}
		if slices.ContainsFunc(policy.VelocityCommands(), func(v policy.Command) bool { return v.Name == c.Name }) {
			ranges = append(ranges, c.Name+": "+pair(c.Range))
		} else {
			fields = append(fields, "default: "+number(c.Default))
		}
		w.line("  - "+braces(fields), "")
	}
	w.values = append(w.values, Value{"commands", braces(ranges), w.from["commands"]})
}

func (w *writer) observation(o *policy.Observation) {
	w.line("  "+quote(o.Name)+":", w.from["observations."+o.Name])
	w.line("    terms:", "")
	stacked := o.History.Frames > 1 || len(o.History.Ages) > 0
	for i := range o.Terms {
		t := &o.Terms[i]
		stacked = stacked || t.Frames > 1
		text := wrap(braces(termFields(&w.spec, t)), "        ")
		w.line("      - "+strings.TrimLeft(text, " "), w.from[termKey(o.Name, i)])
	}
	if o.Clip != nil {
		w.line("    clip: "+clip(*o.Clip), w.from["clip"])
	}
	if stacked {
		w.line("    history: "+braces(historyFields(&o.History)), w.from["history"])
	}
}

// fields are the entries of a flow mapping.
type fields []string

func (f *fields) add(when bool, key, value string) {
	if when {
		*f = append(*f, key+": "+value)
	}
}

func historyFields(h *policy.History) (f fields) {
	either := func(second bool, a, b string) string {
		if second {
			return b
		}
		return a
	}
	f.add(h.Frames > 1, "frames", strconv.Itoa(h.Frames))
	f.add(h.Ages != nil, "ages", flow(each(h.Ages, strconv.Itoa)))
	f.add(true, "layout", either(h.ByTerm, "by_frame", "by_term"))
	f.add(h.Ages == nil, "order", either(h.NewestFirst, "oldest_first", "newest_first"))
	f.add(true, "fill", either(h.FillFirst, "zeros", "first"))
	return f
}

func (w *writer) network(n *policy.Network) {
	w.line("  - name: "+quote(n.Name), "")
	origin := w.from[fileKey(n)]
	w.line("    file: "+quote(n.File), origin)
	if origin != "" {
		w.values = append(w.values, Value{fileKey(n), quote(n.File), origin})
	}
	if n.Golden != "" {
		w.line("    golden: "+quote(n.Golden), "")
	}
	if n.Slow() {
		w.line("    every_ticks: "+strconv.Itoa(n.Every), "")
	}
	if n.Delay != 0 {
		w.line("    delay_ticks: "+strconv.Itoa(n.Delay), "")
	}
	var dims, inputs, state fields
	for _, name := range slices.Sorted(maps.Keys(n.Dims)) {
		dims.add(true, quote(name), strconv.Itoa(n.Dims[name]))
	}
	if dims != nil {
		w.line("    dims: "+braces(dims), "")
	}
	for _, name := range slices.Sorted(maps.Keys(n.Inputs)) {
		sources := each(n.Inputs[name], func(s policy.Source) string { return quote(string(s)) })
		inputs.add(len(sources) == 1, quote(name), sources[0])
		inputs.add(len(sources) > 1, quote(name), flow(sources))
	}
	w.line("    inputs: "+braces(inputs), "")
	for _, name := range slices.Sorted(maps.Keys(n.State)) {
		state.add(true, quote(name), quote(n.State[name]))
	}
	if state != nil {
		w.line("    state: "+braces(state), "paired by name and shape")
	}
}

func (w *writer) action() {
	a, joints := &w.spec.Action, w.spec.ActionJoints()
	w.line("action:", "")
	w.value("action.from", quote(string(a.From)))
	if a.Joints != nil {
		w.value("action.joints", flow(each(a.Joints, quote)))
	}
	if a.Control != nil {
		w.value("action.control", perName(each(a.Control, func(c policy.Control) string { return string(c) }), joints))
	}
	if a.Clip != nil {
		w.value("action.clip", clips(a.Clip, joints))
	}
	if a.Blend != 0 {
		w.value("action.blend", number(a.Blend))
	}
	w.value("action.scale", perName(each(a.Scale, number), joints))
	if a.Offset != nil {
		w.value("action.offset", perName(each(a.Offset, number), joints))
	}
	if a.ToLimits != nil {
		w.value("action.to_limits", limitsPerName(a.ToLimits, joints))
	}
	if a.Smoothing != 0 {
		w.value("action.smoothing", number(a.Smoothing))
	}
	if a.TargetClip != nil {
		w.value("action.target_clip", clips(a.TargetClip, joints))
	}
	if a.TorqueBeyondRange {
		w.value("action.beyond_range", "torque")
	}
}
