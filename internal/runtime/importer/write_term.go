package importer

import (
	"fmt"
	"strconv"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/runtime/config"
)

func termFields(s *policy.Spec, t *policy.Term) (f fields) {
	row := terms.Find(t.Kind)
	f.add(true, "term", row.Name)
	for _, key := range row.Keys {
		text, isDefault := setting(key, config.TermField(t, key).Interface())
		f.add(key.Required || !isDefault, key.Name, text)
	}
	// Only joints are many enough for name patterns to help.
	var names []string
	if row.Of == terms.OfJoints {
		names = s.Elements(t)
	}
	f.add(t.Scale != nil, "scale", perName(each(t.Scale, number), names))
	f.add(t.Offset != nil, "offset", perName(each(t.Offset, number), names))
	if t.Clip != nil {
		f.add(true, "clip", clip(*t.Clip))
	}
	f.add(t.ClipFirst, "clip_first", "true")
	f.add(t.Frames > 0, "frames", strconv.Itoa(t.Frames))
	f.add(t.Fill != nil, "fill", perName(each(t.Fill, number), names))
	f.add(t.Of != nil, row.Of, flow(each(t.Of, quote)))
	return f
}

// setting spells the value of one of a term's own keys.
func setting(key terms.Key, value any) (text string, isDefault bool) {
	switch v := value.(type) {
	case bool:
		switch {
		case key.Words == nil:
			return strconv.FormatBool(v), !v
		case v:
			return key.Words[1], false
		}
		return key.Words[0], true
	case int:
		return strconv.Itoa(v), v == int(key.Default)
	case float32:
		return number(v), v == float32(key.Default)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64), v == key.Default
	case time.Duration:
		return strconv.FormatFloat(v.Seconds(), 'g', -1, 64), v.Seconds() == key.Default
	case string:
		return quote(v), v == ""
	case []float32:
		return flow(each(v, number)), len(v) == 0
	}
	panic(fmt.Sprintf("cannot write %s, a setting of type %T", key.Name, value))
}
