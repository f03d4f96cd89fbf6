package replay

import (
	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/record"
)

// rerun replays a log with its own policies.
type rerun struct {
	result     *Result
	controller *control.Controller
	out        control.Output
	comparer   comparer

	// unsynced is set from a gap until the next snapshot, while the controller's state is unknown.
	unsynced         bool
	skipped, resumed int64
	badSnapshot      error
}

func newRerun(log *record.Log, o Options, r *Result) (*rerun, error) {
	cfg, err := log.Config()
	if err != nil {
		return nil, err
	}
	controller, err := control.New(cfg)
	if err != nil {
		return nil, err
	}
	if log.Numerics != fmath.Version {
		r.Tolerance = DefaultTolerance
	}
	if o.Tolerance != nil {
		r.Tolerance = *o.Tolerance
	}
	r.Exact = r.Tolerance == 0
	if log.Numerics != fmath.Version {
		r.notef("the log has numerics version %d and this program %d, "+
			"so numbers are compared within a tolerance of %g, not by their bits",
			log.Numerics, fmath.Version, r.Tolerance)
	}
	return &rerun{
		result:     r,
		controller: controller,
		comparer:   comparer{config: cfg, joints: cfg.Robot.JointNames(), tolerance: r.Tolerance},
	}, nil
}

func (p *rerun) play(t *record.Tick) {
	r := p.result
	afterGap := p.unsynced || t.Lost > 0
	// Idle ticks that were left out are no gap: the tick after them comes with a snapshot.
	p.unsynced = afterGap || t.Omitted > 0
	// Under a tolerance, every snapshot keeps small differences from feeding on themselves.
	if t.Snapshot != nil && p.badSnapshot == nil && (p.unsynced || !r.Exact) {
		p.badSnapshot = p.controller.RestoreState(t.Snapshot)
		if p.badSnapshot == nil && afterGap {
			p.resumed++
		}
		p.unsynced = p.badSnapshot != nil
	}
	if p.unsynced {
		p.skipped++
		return
	}

	p.controller.Step(t.In, &p.out)
	r.Ticks++
	if t.Out.Inferred && p.out.Inferred {
		r.PolicyTicks++
	}
	r.driven = r.driven || t.Out.Command.Drive == hal.Active
	c := &p.comparer
	c.compare(t.Out, &p.out)
	if c.differs {
		r.Differing++
		if r.First == nil {
			r.differ(t, c.first)
		}
	}
	r.MaxAbsError = c.largest
}

func (p *rerun) finish() {
	if p.skipped > 0 || p.resumed > 0 {
		p.result.notef("the replay resumed from a snapshot after %d gap(s), "+
			"and left %d recorded tick(s) before those uncompared", p.resumed, p.skipped)
	}
	if p.badSnapshot != nil {
		p.result.fail("unknown", "", "the replay could not go on from a snapshot: "+p.badSnapshot.Error())
	}
}
