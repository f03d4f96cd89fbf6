package main

import (
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/safetext"
)

// checkSuppliers refuses, before any port is opened, a run whose external terms nothing could give.
func (f *driveFlags) checkSuppliers(plan *session.Plan) error {
	inputs, err := perception.Inputs(plan.Policies...)
	if err != nil {
		return err
	}
	wanted := perception.Unsupplied(inputs, f.simulated || plan.FlatFloor)
	hasSocket := !f.simulated && !f.NoSocket
	if len(wanted) == 0 || f.ROS != "" || hasSocket {
		return nil
	}

	const problem = "the policy observes the external term %q, which a program must supply (docs/perception.md)\n  %s"
	fix := "leave out --no-socket, or pass --ros"
	switch {
	case wanted[0].IsScan():
		fix += "; on a flat floor, pass --flat-floor"
	case f.simulated:
		fix = "--sim runs in virtual time: use `trot hil`, or `trot sim` and --port, " +
			"and then pass --ros or use the socket\n" +
			"  a height scan is measured if it is a `height_scan` term, which `trot import` writes"
	}
	return safetext.Errorf(problem, wanted[0].Name, safetext.Prose(fix))
}

// announceSuppliers says what the run waits for.
func (f *driveFlags) announceSuppliers(con *console, s *session.Session) {
	if s.FlatFloor {
		con.notef("The floor is taken to be flat: the policy will see no step or slope.")
	}
	for _, in := range perception.Unsupplied(s.Inputs, s.World != nil || s.FlatFloor) {
		con.notef("The robot will not walk until a program supplies %q, and faults if that is ever %v old.", in.Name,
			in.MaxAge)
		if in.IsScan() {
			con.notef("On a flat floor, --flat-floor finds it from the legs; `trot sim` sends it with --scan-to.")
		}
	}
}
