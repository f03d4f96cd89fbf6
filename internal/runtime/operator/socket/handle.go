//go:build linux

package socket

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/session"
)

// refusal is a reason, encoded beforehand so that a flood of bad requests allocates nothing.
type refusal struct{ reply []byte }

func refuse(format string, args ...any) *refusal {
	return &refusal{append(appendJSON([]byte(`{"ok":false,"error":`), fmt.Sprintf(format, args...)), endReply...)}
}

const endReply = "}\n"

// An operation states what a request for it carries.
type operation struct {
	op      string
	request control.Request
	named   bool
	values  int
	usage   string
}

var operations = [...]operation{
	{op: "status"},
	{op: "velocity", values: 3, usage: `,"value":[VX,VY,YAW_RATE]`},
	{op: "stand", request: control.RequestStand},
	{op: "walk", request: control.RequestWalk},
	{op: "sit", request: control.RequestSit},
	{op: "stop", request: control.RequestStop},
	{op: "clear", request: control.RequestClear},
	{op: "policy", named: true, usage: `,"name":"NAME"`},
	{op: "next_policy"},
	{op: "extra", named: true, values: 1, usage: `,"name":"NAME","value":NUMBER`},
}

var queueFull = refuse("too many requests for a mode are waiting; one is taken each tick")

// handler answers lines, for one goroutine, and allocates nothing to do so.
type handler struct {
	desk             *operator.Desk
	policies, extras []string
	status           *statusWriter
	reply            []byte

	misused                        [len(operations)]*refusal
	noOperation, noPolicy, noExtra *refusal
}

// newHandler must be called before the session runs.
func newHandler(s *session.Session) *handler {
	h := &handler{desk: s.Desk, extras: s.Loop.Controller.Extras()}
	for _, p := range s.Control.Policies {
		name := p.Spec().Name
		for n := 2; slices.Contains(h.policies, name); n++ {
			name = fmt.Sprintf("%s#%d", p.Spec().Name, n)
		}
		h.policies = append(h.policies, name)
	}
	h.status = newStatusWriter(s, h.policies)
	var known []string
	for i, o := range operations {
		known, h.misused[i] = append(known, o.op), refuse(`expected {"op":%q%s}`, o.op, o.usage)
	}
	h.noOperation = refuse("op must be one of %s", strings.Join(known, ", "))
	h.noPolicy = refuse("there is no policy of that name; this run has %q", h.policies)
	h.noExtra = refuse("there is no extra command of that name; this run has %q", h.extras)
	return h
}

// answer obeys a line. The reply lasts until the next call.
func (h *handler) answer(line []byte, setVelocity func([3]float32)) []byte {
	p := parser{line: line}
	r := h.read(&p)
	if p.err != nil {
		h.reply = append(h.reply[:0], p.err.reply[:len(p.err.reply)-len(endReply)]...)
		h.reply = strconv.AppendInt(append(h.reply, `,"column":`...), int64(p.at+1), 10)
	} else {
		h.reply = append(h.reply[:0], `{"ok":true`...)
		if why := h.obey(&r, setVelocity); why != nil {
			return why.reply
		}
	}
	h.reply = append(h.reply, endReply...)
	return h.reply
}

// read parses a line, and obeys it if it is a stop, even one with something wrong after its op.
func (h *handler) read(p *parser) request {
	r := p.request()
	if string(r.op) == "stop" {
		_ = h.desk.Request(control.RequestStop) // a stop is never refused
	}
	return r
}

func (h *handler) obey(r *request, setVelocity func([3]float32)) *refusal {
	i := slices.IndexFunc(operations[:], func(o operation) bool { return o.op == string(r.op) })
	if i < 0 {
		return h.noOperation
	}
	o := &operations[i]
	if o.named != (r.name != nil) || o.values != r.count {
		return h.misused[i]
	}
	named := func(name string) bool { return name == string(r.name) }
	switch o.op {
	case "stop": // read did it
	case "status":
		h.reply = h.status.append(h.reply)
	case "velocity":
		setVelocity(r.values)
	case "next_policy":
		h.desk.SelectNext()
	case "policy":
		if k := slices.IndexFunc(h.policies, named); k < 0 || h.desk.Select(k) != nil {
			return h.noPolicy
		}
	case "extra":
		if k := slices.IndexFunc(h.extras, named); k < 0 || h.desk.SetExtra(h.extras[k], r.values[0]) != nil {
			return h.noExtra
		}
	default:
		if h.desk.Request(o.request) != nil {
			return queueFull
		}
	}
	return nil
}
