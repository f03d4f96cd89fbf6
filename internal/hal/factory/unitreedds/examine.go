package unitreedds

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/hal/factory"
)

// lowCharge, in percent, is too little for a first trial.
const lowCharge = 20

// addressOf names the host of a writer.
func (d *driver) addressOf(writer dds.GUID) string {
	address := "an unknown address"
	d.participant.Endpoints(func(e dds.Endpoint) {
		if e.GUID == writer {
			address = e.Address.Addr().String()
		}
	})
	return address
}

func (d *driver) hasSwitcher() (found bool) {
	requests, _ := switcher.topics()
	d.participant.Endpoints(func(e dds.Endpoint) { found = found || e.Topic == requests.Name && !e.Writer })
	return found
}

func (d *driver) Silence() error {
	var otherType []byte
	d.participant.Endpoints(func(e dds.Endpoint) {
		if e.Writer && e.Topic == stateTopic.Name && string(e.Type) != stateTopic.Type {
			otherType = bytes.Clone(e.Type)
		}
	})
	stats := d.participant.Stats()
	switch {
	case bytes.HasPrefix(otherType, []byte("unitree_hg::")):
		return errors.New("this robot speaks unitree_hg, as Unitree's humanoids and the A2 do; " +
			"Trot drives a Go2 or a B2")
	case otherType != nil:
		return fmt.Errorf("%s has the type %q; expected %s", stateTopic.Name, otherType, stateTopic.Type)
	case d.listener.latest().damaged:
		return errors.New("states arrive, but none has the length and the checksum of a Go2's; check the robot's model")
	case stats.Peers > 0:
		return fmt.Errorf("DDS domain %d has %d other programs, but none publishes %s; "+
			"let the robot finish starting, and check that it is a model that allows development, such as an EDU",
			d.settings.Domain, stats.Peers, stateTopic.Name)
	case stats.Unreachable.IsValid():
		return fmt.Errorf("a DDS program is at %v, which is not on our subnet; "+
			"if that is the robot, give it as `address` under hardware.unitree_dds", stats.Unreachable)
	}
	return fmt.Errorf("no robot answers in DDS domain %d; check the cable, that the robot has finished starting, "+
		"and that no firewall drops UDP on this interface\n  Unitree's simulator is in domain 1", d.settings.Domain)
}

func (d *driver) Examine() []factory.Finding {
	n := d.listener.latest()
	findings := []factory.Finding{d.examineController(&n), d.examinePublishers(&n, d.Clock.Now())}
	if n.board.flags&flagBoardFault != 0 {
		findings = append(findings, factory.Finding{
			Check: "board", Message: "the robot's main board reports a current fault", Fix: "restart the robot",
		})
	}
	if n.board.hasBattery() {
		charge := factory.Finding{Check: "charge", Message: fmt.Sprintf("the battery is at %d%%", n.board.charge)}
		if n.board.batteryAlarm() {
			charge.Message += ", and gives an alarm"
			charge.Fix, charge.Fails = "see what Unitree's app says of it", true
		} else if n.board.charge < lowCharge {
			charge.Fix = "charge it"
		}
		findings = append(findings, charge)
	}
	return findings
}

func (d *driver) examineController(n *heard) factory.Finding {
	f := factory.Finding{Check: "controller"}
	switch {
	case n.named && n.controller != "":
		f.Message = fmt.Sprintf("the robot's own controller, %q, is running; "+
			"a run lays the robot down and stops it when asked to stand", n.controller)
	case n.named:
		f.Message = "the robot's own controller is off"
	case d.hasSwitcher():
		f.Message, f.Fix = "the robot does not say which controller runs", "let it finish starting, and try again"
	default:
		f.Message = "there is no motion switcher, so Trot cannot stop a controller of the robot's own"
		f.Fix = "for a simulator, nothing; on a robot, lay it down and switch its sport service off in Unitree's app"
	}
	return f
}

func (d *driver) examinePublishers(n *heard, now time.Duration) factory.Finding {
	own := n.named && n.controller != ""
	recently := now - restartTime
	f := factory.Finding{Check: "publishers", Message: "no other program publishes commands"}
	switch {
	case n.secondRobot.since(recently):
		f.Message = "a second robot or simulator publishes states, from " + d.addressOf(n.secondRobot.writer)
		f.Fix, f.Fails = "leave one on the network", true
	case own && n.rival.since(recently):
		f.Message = "another program publishes commands beside the robot's own controller"
		f.Fix, f.Fails = "stop it", true
	case own:
		f.Message = "no program but the robot's own controller publishes commands"
	case n.command.since(recently):
		f.Message = "another program publishes commands, from " + d.addressOf(n.command.writer)
		f.Fix, f.Fails = "stop it", true
	}
	return f
}
