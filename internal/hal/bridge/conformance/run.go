package conformance

import (
	"context"
	"errors"
	"fmt"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/port"
)

// The headings of docs/protocol.md.
const (
	inFrames    = "Frames"
	inHandshake = "Handshake"
	inTick      = "A tick"
	inArming    = "Arming and damping"
	inLimits    = "Limits"
	inRates     = "A faster rate"
	inShort     = "Short commands"
)

type traits uint8

const (
	// vital is a check without which no later one can be made.
	vital traits = 1 << iota
	// arms is a check that needs a device which can be armed.
	arms
	// clarified is a rule that the protocol's first text left open. A device that breaks it is only warned of.
	clarified
	// ofRates and ofShort are checks that are left out unless the device offers faster rates, or short commands.
	ofRates
	ofShort
)

type check struct {
	name, section string
	traits        traits
	run           func(*bench)
}

// The last check arms the device and configures it, which leaves it with no fault.
var checks = []check{
	{"hello", inHandshake, vital, hello},
	{"configure", inHandshake, vital, firstConfigure},
	{"state", inTick, vital, soundState},
	{"bad configure", inHandshake, 0, badConfigure},
	{"garbage", inFrames, 0, garbage},
	{"CRC", inFrames, 0, badCRC},
	{"sequence numbers", inTick, 0, sequenceNumbers},
	{"no arming unasked", inArming, 0, noArmingUnasked},
	{"no arming in a fault", inArming, 0, noArmingInAFault},
	{"arming", inArming, arms, arming},
	{"spent request", inArming, arms, spentRequest},
	{"request numbers", inArming, arms | clarified, requestNumbers},
	{"armed while damping", inArming, arms | clarified, armedWhileDamping},
	{"repeated command", inTick, arms, repeatedCommand},
	{"malformed command", inFrames, arms, malformedCommand},
	{"watchdog", inArming, arms, watchdog},
	{"watchdog fed by commands", inArming, arms, fedByCommands},
	{"watchdog not fed by polls", inArming, arms, notFedByPolls},
	{"watchdog not fed by bad frames", inFrames, arms, notFedByBadFrames},
	{"unknown drive", inFrames, arms | clarified, unknownDrive},
	{"position limit", inLimits, arms, position.check},
	{"speed limit", inLimits, arms, speed.check},
	{"kp limit", inLimits, arms, kp.check},
	{"kd limit", inLimits, arms, kd.check},
	{"torque limit", inLimits, arms, torque.check},
	{"NaN", inLimits, arms, notANumber},
	{"negative gains", inLimits, arms | clarified, negativeGains},
	{"unused fields", inLimits, arms, unusedFields},
	{"unused fields are finite", inLimits, arms | clarified, unusedFieldsAreFinite},
	{"limits while disarmed", inLimits, clarified, limitsWhileDisarmed},
	{"echo", inRates, ofRates, echo},
	{"switch of rate", inRates, ofRates, switchRates},
	{"fall back", inRates, ofRates, fallBack},
	{"short commands", inShort, arms | ofShort, shortCommands},
	{"limits of short commands", inShort, arms | ofShort, shortLimits},
	{"short command after a loss", inShort, arms | ofShort, shortAfterALoss},
	{"configure disarms", inHandshake, arms, configureDisarms},
}

// unseen is what no host can judge from its end of the line.
var unseen = []string{
	"what the motors really do, since only the device's own reports are seen",
	"whether the watchdog damps them while no frame arrives",
	"a stop, a motor's error or an IMU's failure while armed, and a reset",
	"whether the angles and the orientation are true",
}

// Options describe the device.
type Options struct {
	// Conn is left open.
	Conn  port.Conn
	Clock clock.Clock
	// Config is the robot that the device is told of.
	Config bridge.Config
	// Motors, if not nil, gives what emulated motors follow, and that is then checked too.
	Motors func() hal.Command
	// Each, if not nil, hears of each result as it is found. It must not wait.
	Each func(Result)
}

// tries is how often a check is made while this computer stalls for long enough to trip the watchdog.
const tries = 4

// Run makes every check, or those before ctx ends, and leaves the device disarmed. Its error says that the robot
// does not suit the device or the line, in which case nothing was armed.
func Run(ctx context.Context, o Options) (*Report, error) {
	unraised := o.Config
	unraised.MaxBaud = 0 // most checks are made at the starting rate, which must therefore be fast enough
	message, err := unraised.Message()
	if err != nil {
		return nil, err
	}
	b := &bench{link: link{ctx: ctx, conn: o.Conn, clk: o.Clock}, config: o.Config, robot: message, motors: o.Motors}
	report := &Report{Unseen: unseen}
	for _, c := range checks {
		if !b.offers(c.traits) {
			continue
		}
		start := b.clk.Now()
		result := b.judge(c)
		if b.unsuited != nil {
			return nil, b.unsuited
		}
		result.Seconds = (b.clk.Now() - start).Seconds()
		report.add(result)
		if o.Each != nil {
			o.Each(result)
		}
	}
	report.Device = b.info.Name
	report.Armed = b.hasArmed
	report.Interrupted = ctx.Err() != nil
	report.Left = b.leave()
	return report, nil
}

// judge makes a check, and notes which later checks its failure rules out.
func (b *bench) judge(c check) Result {
	result := Result{Name: c.name, Section: c.section, Status: Passed}
	err := b.attempt(c)
	for try := 1; errors.Is(err, errStalled) && try < tries; try++ {
		err = b.attempt(c)
	}
	if err == nil {
		return result
	}
	result.Status, result.Reason = Failed, err.Error()
	_, isUnjudged := errors.AsType[unjudged](err)
	switch {
	case isUnjudged:
		result.Status = Skipped
	case errors.Is(err, hal.ErrDisconnected):
		b.blocked = "the port is gone"
	case c.traits&vital != 0:
		b.blocked = unjudged(fmt.Sprintf("the check %q has failed", c.name))
	case c.traits&clarified != 0:
		result.Status = Warned
	case c.traits&arms != 0 && !b.hasArmed:
		b.unarmable = "the device does not arm"
	}
	return result
}

func (b *bench) attempt(c check) error {
	switch {
	case b.ctx.Err() != nil:
		return errInterrupted
	case b.blocked != "":
		return b.blocked
	case c.traits&arms != 0 && b.unarmable != "":
		return b.unarmable
	}
	b.err = nil
	if c.traits&vital == 0 {
		b.begin(b.robot)
	}
	c.run(b)
	return b.err
}
