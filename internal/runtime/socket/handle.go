//go:build linux

package socket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/session"
)

// An operation states what a request for it carries.
type operation struct {
	op      string
	request control.Request
	named   bool
	values  int
	usage   string
}

var operations = []operation{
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

// handler answers lines, for one goroutine. A request that succeeds allocates nothing.
type handler struct {
	desk             *operator.Desk
	policies, extras []string
	status           *statusWriter
	request          request
	reply            []byte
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
	return h
}

// answer obeys a line. The reply lasts until the next call.
func (h *handler) answer(line []byte, source *operator.Source) (reply []byte, ok bool) {
	h.reply = append(h.reply[:0], `{"ok":true`...)
	if err := h.obey(line, source); err != nil {
		return h.refusal(err.Error()), false
	}
	h.reply = append(h.reply, "}\n"...)
	return h.reply, true
}

func (h *handler) refusal(why string) []byte {
	h.reply = append(appendJSON(append(h.reply[:0], `{"ok":false,"error":`...), why), "}\n"...)
	return h.reply
}

func (h *handler) obey(line []byte, source *operator.Source) error {
	r := &h.request
	if err := h.read(line); err != nil {
		return err
	}
	o, err := r.operation()
	if err != nil {
		return err
	}
	switch o.op {
	case "stop": // read did it
	case "status":
		h.reply = h.status.append(h.reply)
	case "velocity":
		source.SetVelocity([3]float32(r.values))
	case "next_policy":
		h.desk.SelectNext()
	case "policy":
		return r.among(h.policies, h.desk.Select)
	case "extra":
		return r.among(h.extras, func(i int) error { return h.desk.SetExtra(h.extras[i], r.values[0]) })
	default:
		return h.desk.Request(o.request)
	}
	return nil
}

// read parses a line, and obeys it if it is a stop, even one with something wrong after its op.
func (h *handler) read(line []byte) error {
	err := h.request.parse(line)
	if string(h.request.op) == "stop" {
		_ = h.desk.Request(control.RequestStop) // a stop is never refused
	}
	return err
}

// operation finds what the request asks for, and checks that it carries what that needs.
func (r *request) operation() (*operation, error) {
	for i := range operations {
		if o := &operations[i]; o.op == string(r.op) {
			if o.named != (r.name != nil) || o.values != len(r.values) {
				return nil, fmt.Errorf(`expected {"op":%q%s}`, o.op, o.usage)
			}
			return o, nil
		}
	}
	var known []string
	for _, o := range operations {
		known = append(known, o.op)
	}
	return nil, fmt.Errorf("op is %.40q; expected one of %s", r.op, strings.Join(known, ", "))
}

// among calls use with the place of the request's name.
func (r *request) among(names []string, use func(int) error) error {
	for i, name := range names {
		if name == string(r.name) {
			return use(i)
		}
	}
	return fmt.Errorf("there is no %s %.40q; this run has %q", r.op, r.name, names)
}
