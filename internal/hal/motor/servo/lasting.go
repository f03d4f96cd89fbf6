package servo

import (
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// tolerated is the warning for each error that a servo carries on with. It is made here so that the tick need not.
var tolerated = func() (texts [hal.MotorOther + 1]string) {
	for status := range texts {
		texts[status] = "the servo is or was " + hal.MotorStatus(status).String() + ", and is set to carry on; " +
			"look for the cause, and switch its power off and on to clear the report"
	}
	return texts
}()

// trackErrors follows a servo's lasting errors through any of its replies.
func (d *Driver) trackErrors(motor int, status byte, data []byte) {
	s, lasting := &d.servos[motor], d.layout.Lasting
	if len(data) == 0 && s.reboots > 0 && status&^lasting.Alert == 0 {
		s.reboots = 0 // acknowledged
	}
	if status&lasting.Alert == 0 {
		s.fatal, s.reboots = hal.MotorOK, 0
		return
	}
	if len(data) > 0 {
		d.alerted |= 1 << motor
	}
	if len(data) != lasting.Size {
		return
	}
	fatal := lasting.Fatal(s.identity)
	s.fatal = lasting.Alarms.Status(data[0] & fatal)
	for bit := byte(1); bit != 0; bit <<= 1 {
		if data[0]&^fatal&bit != 0 {
			s.note(tolerated[lasting.Alarms.Status(bit)])
		}
	}
}

// Clear implements bus.Clearer. A rebooted servo loses its gains and its watchdog, which the next arming sets again.
func (d *Driver) Clear() {
	for i := range d.servos {
		if d.servos[i].fatal != hal.MotorOK {
			d.servos[i].reboots = tries
		}
	}
}

// reboot reports whether it asked a servo to. Each answers, so a command has room for only one.
func (d *Driver) reboot(r *bus.Round) bool {
	i := slices.IndexFunc(d.servos, func(s servoState) bool { return s.reboots > 0 })
	if i < 0 {
		return false
	}
	d.servos[i].reboots--
	d.servos[i].health = hal.MotorOK
	r.Out = d.family.Append(r.Out, byte(d.motors[i].ID), Reboot, nil)
	r.Expect(1<<i, d.layout.ReplyOverhead)
	return true
}
