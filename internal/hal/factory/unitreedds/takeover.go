package unitreedds

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

const (
	// A question is harmless, and is repeated often. An order gets time to take effect.
	askPeriod, orderPeriod = 200 * time.Millisecond, time.Second
	// discoveryTime is how long after joining a program may still be unknown: two of our announcements, and a little.
	discoveryTime = 1300 * time.Millisecond
	// absenceTime is how long after joining the switcher is taken for absent. Were it only undiscovered, we might
	// command beside a controller that is as yet unheard. Discovery has taken 3.3 s with 30% of datagrams lost.
	absenceTime = 3500 * time.Millisecond
	// unheardTime is how long the robot may say that no commands reach it. It needs a moment to notice the first.
	unheardTime = time.Second
	// stagePatience is the longest that Unitree's examples wait for the robot.
	stagePatience = 10 * time.Second
	// lyingTime tells a robot that lies from one that is about to rise.
	lyingTime = 500 * time.Millisecond
	// A controller that has been stopped gets lingerTime for its last commands. Then nobody may send one for
	// quietTime, which is longer than Unitree's own programs listen.
	lingerTime, quietTime = 200 * time.Millisecond, 300 * time.Millisecond
	// Nothing is decided on a state older than this.
	staleTime = 100 * time.Millisecond
)

type stage int

const (
	theirs     stage = iota // the robot is not wanted
	asking                  // the switcher is asked which controller runs
	layingDown              // that controller is told to lay the robot down
	releasing               // it is told to stop
	listening               // no other program may be publishing commands
	ours
)

// takeover is how far the driver has got with taking control.
type takeover struct {
	stage              stage
	entered            time.Duration
	nextAsk, nextOrder time.Duration
	lastID             int64
	running            string // the controller that was found, or ""
	released           string // the controller that we have told to stop, or ""
	stopped            bool   // it has stopped
	switcherless       bool   // no switcher was found
	unheard            bool   // the operator has been told that our commands do not reach the robot
}

func (d *driver) enter(s stage, now time.Duration) {
	d.stage, d.entered = s, now
	d.nextAsk, d.nextOrder = now, now
	d.listener.forget()
}

// ask and order repeat a request for as long as they are called.
func (d *driver) ask(now time.Duration) {
	if now >= d.nextAsk {
		d.nextAsk = now + askPeriod
		d.request(askController, noParameter)
	}
}

func (d *driver) order(now time.Duration, a api, parameter string) {
	if now >= d.nextOrder {
		d.nextOrder = now + orderPeriod
		d.request(a, parameter)
	}
}

func (d *driver) Step(now time.Duration, wanted bool) (bool, error) {
	d.pump(now)
	n := d.listener.latest()
	switch {
	case d.Inspect && !n.named:
		d.ask(now)
	case !wanted:
		d.stage = theirs
	case d.stage == theirs:
		d.Note("Taking control of the robot.")
		d.enter(asking, now)
	default:
		if err := d.advance(now, &n); err != nil {
			return false, err
		}
	}
	return d.stage == ours, nil
}

// advance works on the present stage. Its error gives the robot up.
func (d *driver) advance(now time.Duration, n *heard) error {
	// Our commands would reach both robots.
	if n.secondRobot.since(now - restartTime) {
		return fmt.Errorf("a second robot or simulator publishes states, from %s; leave one on the network",
			d.addressOf(n.secondRobot.writer))
	}
	if d.stage == ours {
		d.checkHeard(n)
		return d.checkAlone(n, d.entered)
	}
	// A stock robot has one publisher. Stopping its controller would leave it to the second.
	if (d.stage == layingDown || d.stage == releasing) && n.rival.since(now-staleTime) {
		return fmt.Errorf("another program publishes commands on %s beside the robot's own controller; stop it",
			commandTopic.Name)
	}
	fresh := n.state.since(now - staleTime)
	if now-d.entered > stagePatience {
		return d.overdue(n, fresh)
	}
	if !fresh {
		return nil
	}

	lying := n.state.at-n.lyingFrom >= lyingTime
	switch d.stage {
	case asking:
		d.findController(now, n)
	case layingDown:
		up := n.lyingFrom == n.state.at // by the latest state
		d.layDown(now, lying, up)
	case releasing:
		d.release(now, n, lying)
	case listening:
		return d.listen(now, n)
	}
	return nil
}

func (d *driver) findController(now time.Duration, n *heard) {
	d.switcherless = false
	switch {
	case n.named && n.controller != "":
		d.running = n.controller
		d.Note(fmt.Sprintf("Its own controller, %q, is running. The robot must lie down before that is stopped.",
			d.running))
		d.enter(layingDown, now)
	case n.named:
		d.enter(listening, now)
	case !d.hasSwitcher() && now-d.joined >= absenceTime:
		// So it is with a simulator. If a controller does run, its commands are heard next.
		d.switcherless = true
		d.enter(listening, now)
	default:
		d.ask(now)
	}
}

func (d *driver) layDown(now time.Duration, lying, up bool) {
	if lying {
		d.Note("The robot is lying. Stopping its own controller.")
		d.enter(releasing, now)
	} else if up {
		d.order(now, lieDown, noParameter)
	}
}

func (d *driver) release(now time.Duration, n *heard, lying bool) {
	if n.named && n.controller == "" {
		d.stopped = true
		d.enter(listening, now)
		return
	}
	// Somebody may have stood it up again, and it would drop.
	if lying {
		d.released = d.running
		d.order(now, stopController, noParameter)
	}
	d.ask(now)
}

func (d *driver) listen(now time.Duration, n *heard) error {
	if d.switcherless && d.hasSwitcher() {
		d.enter(asking, now)
		return nil
	}
	from := d.entered + lingerTime
	if err := d.checkAlone(n, from); err != nil {
		return err
	}
	if now >= max(from+quietTime, d.joined+discoveryTime) && d.commands.Matched() > 0 {
		d.Note("Trot has control of the robot.")
		d.enter(ours, now)
	}
	return nil
}

func (d *driver) checkAlone(n *heard, from time.Duration) error {
	if !n.command.since(from) {
		return nil
	}
	return fmt.Errorf("another program, at %s, publishes commands on %s; stop it, or the robot's own controller",
		d.addressOf(n.command.writer), commandTopic.Name)
}

// checkHeard only warns, since the flag's meaning is known only from a manual, and no command could mend the cause.
func (d *driver) checkHeard(n *heard) {
	if !d.unheard && n.state.at-max(n.commandedAt, d.entered) > unheardTime {
		d.unheard = true
		d.Note("The robot says that no commands reach it. Check the cable, and that no firewall drops what Trot sends.")
	}
}

// overdue says what the stage has waited for in vain.
func (d *driver) overdue(n *heard, fresh bool) error {
	answer := ""
	if n.code != 0 {
		answer = " (" + describeCode(n.code) + ")"
	}
	switch {
	case !fresh:
		return errors.New("its states have stopped; check the cable")
	case d.stage == asking:
		return fmt.Errorf("it does not say which controller runs%s; let it finish starting, or restart it", answer)
	case d.stage == layingDown:
		return fmt.Errorf("it did not lie down when asked%s; lay it down with its remote, and try again", answer)
	case d.stage == releasing:
		return fmt.Errorf("its own controller did not stop%s; keep the robot lying, and try again", answer)
	}
	return fmt.Errorf("nothing on the network reads %s; restart the robot", commandTopic.Name)
}

// handBack starts the controller that we stopped, and no other: a wrong name can need a power cycle.
func (d *driver) handBack() error {
	start := d.Clock.Now()
	if d.released == "" {
		d.Note("There is nothing to hand back: this run did not stop the robot's own controller.")
		return nil
	}
	if d.listener.latest().command.since(start - quietTime) {
		d.Note("The robot is not handed back, since another program commands it.")
		return nil
	}
	d.Note(fmt.Sprintf("Starting the robot's own controller, %q. The robot will stand up.", d.released))
	parameter, _ := json.Marshal(controllerName{&d.released}) // a string cannot fail
	d.enter(theirs, start)
	for now := start; now-start < stagePatience; now = d.Clock.Now() {
		d.pump(now)
		n := d.listener.latest()
		if n.named && n.controller != "" {
			return nil
		}
		if n.named {
			d.order(now, startController, string(parameter))
		}
		d.ask(now)
		d.Clock.SleepUntil(now + period)
	}
	return fmt.Errorf("the robot's own controller did not start in %v; it may yet, and else restart the robot",
		stagePatience)
}
