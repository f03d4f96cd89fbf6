package session

import (
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/perception"
)

// findInputs fills in Inputs, and returns the flat floor if the plan has one.
func (p *Plan) findInputs() (floor *perception.Floor, err error) {
	p.Inputs, err = perception.Inputs(p.Policies...)
	if err != nil || !p.FlatFloor {
		return nil, err
	}
	return perception.NewFloor(p.Inputs, &p.Robot.Description)
}

// scanSource is what gives the height scans when no program does, or nil.
func (p *Plan) scanSource(floor *perception.Floor, link *Link) loop.Operator {
	// Only a bare *sim.World is a Ground, and that belongs to the tick's goroutine.
	ground, simulated := link.World.(perception.Ground)
	switch {
	case floor != nil:
		return floor
	case link.Scanner != nil:
		return link.Scanner
	case simulated:
		return perception.NewScanner(p.Inputs, ground)
	}
	return nil
}
