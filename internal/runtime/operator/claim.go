package operator

import "github.com/trotrt/trot/control"

// Claimable is a robot that must be taken over from its own controller before it can be armed. No method waits.
type Claimable interface {
	Claim()
	Withdraw()
	// Claimed gives an error once the last claim has failed.
	Claimed() (ours bool, err error)
}

// holdStand keeps a request to stand or jog from the controller until the robot is ours, which takes seconds.
// A request to sit or to stop cancels it.
func (p *Pilot) holdStand(in *control.Input) {
	ours, err := p.Robot.Claimed()
	switch {
	case !p.claiming:
		if !arms(in.Request) || p.mode != control.ModePassive || ours {
			return
		}
		p.claiming = true
		p.held = in.Request
		p.Robot.Claim()
	case in.Request == control.RequestStop || in.Request == control.RequestSit:
		p.claiming = false
		p.ending = p.ending || p.Auto // which would ask again
		p.Robot.Withdraw()
		return
	case ours:
		p.claiming = false
		in.Request = p.held
		return
	case err != nil:
		p.claiming = false
		if p.Auto {
			p.unclaimed = err
			p.ending = true
		}
	}

	in.Request = control.RequestNone
	p.asked = control.RequestNone
	p.inMode = 0 // armTimeout starts only once the robot is ours
}

// Unclaimed is why an automatic run never got control of the robot, if it did not.
func (p *Pilot) Unclaimed() error { return p.unclaimed }
