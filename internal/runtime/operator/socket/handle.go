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
	reply := appendJSON([]byte(`{"ok":false,"error":`), fmt.Sprintf(format, args...))
	return &refusal{reply: append(reply, endReply...)}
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
	{op: "external"},
}

var (
	queueFull = refuse("too many requests for a mode are waiting; one is taken each tick")
	paused    = refuse("%v", operator.ErrPaused)
)

// handler answers lines, for one goroutine, and allocates nothing to do so.
type handler struct {
	desk             *operator.Desk
	policies, extras []string
	status           *statusWriter
	reply            []byte
	externals        *externals
	texts            []byte // for the parser, and as long as the longest line

	misused                                 [len(operations)]*refusal
	noOperation, noPolicy, noExtra, tooLong *refusal
}

// newHandler must be called before the session runs.
func newHandler(s *session.Session) *handler {
	h := &handler{desk: s.Desk, extras: s.Loop.Controller.Extras(), externals: newExternals(s.Inputs)}
	h.texts = make([]byte, h.externals.lineLimit())
	h.tooLong = refuse("closed: a line is over %d bytes", len(h.texts))
	for _, p := range s.Control.Policies {
		name := p.Spec().Name
		for n := 2; slices.Contains(h.policies, name); n++ {
			name = fmt.Sprintf("%s#%d", p.Spec().Name, n)
		}
		h.policies = append(h.policies, name)
	}
	h.status = newStatusWriter(s, h.policies, h.externals.describe())

	var known []string
	for i, o := range operations {
		known = append(known, o.op)
		h.misused[i] = refuse(`expected {"op":%q%s}`, o.op, o.usage)
	}
	h.noOperation = refuse("op must be one of %s", strings.Join(known, ", "))
	h.noPolicy = refuse("there is no policy of that name; this run has %q", h.policies)
	h.noExtra = refuse("there is no extra command of that name; this run has %q", h.extras)
	return h
}

// answer obeys a line, which is old if it has waited through a pause. The reply lasts until the next call.
func (h *handler) answer(line []byte, old bool, setVelocity func([3]float32)) []byte {
	h.reply = append(h.reply[:0], `{"ok":true`...)
	stopped, id := h.obeyStop(line)
	if !stopped {
		p := parser{line: line, texts: h.texts[:0], all: h.externals.values}
		r := p.request()
		if p.err != nil {
			h.beginRefusal(p.err)
			h.reply = append(h.reply, `,"column":`...)
			h.reply = strconv.AppendInt(h.reply, int64(p.at+1), 10)
		} else if why := h.obey(&r, old, setVelocity); why != nil {
			h.beginRefusal(why)
		}
	}
	if id != nil {
		h.reply = append(h.reply, `,"id":`...)
		h.reply = append(h.reply, id...)
	}
	h.reply = append(h.reply, endReply...)
	return h.reply
}

func (h *handler) beginRefusal(why *refusal) {
	h.reply = append(h.reply[:0], why.reply[:len(why.reply)-len(endReply)]...)
}

// obeyStop stops the robot if the line's op says so, whatever else the line holds.
func (h *handler) obeyStop(line []byte) (stopped bool, id []byte) {
	stopped, id = skim(line, h.texts[:0])
	if stopped {
		_ = h.desk.Request(control.RequestStop) // a stop is never refused
	}
	return stopped, id
}

func (h *handler) obey(r *request, old bool, setVelocity func([3]float32)) *refusal {
	i := slices.IndexFunc(operations[:], func(o operation) bool { return o.op == string(r.op) })
	if i < 0 {
		return h.noOperation
	}
	o := &operations[i]
	fits := o.named == (r.name != nil) && o.values == r.count && r.encoding == nil && r.data == nil
	if !fits && o.op != "external" {
		return h.misused[i]
	}
	if o.op != "status" && (old || h.desk.Paused()) {
		return paused
	}

	named := func(name string) bool { return name == string(r.name) }
	switch o.op {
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
	case "external":
		name, values, why := h.externals.decode(r)
		if why != nil {
			return why
		}
		_ = h.desk.SetExternal(name, values) // its name and size are right
	default:
		if h.desk.Request(o.request) != nil {
			return queueFull
		}
	}
	return nil
}
