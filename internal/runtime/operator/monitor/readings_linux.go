package monitor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/trotrt/trot/internal/runtime/operator/socket"
)

// panel shows the link, the loop and the body.
func panel(s *socket.Status) []string {
	label := func(text string) string { return paint(faint, text) }
	three := func(v ...*float64) string { return number(v[0], 7, 2) + number(v[1], 7, 2) + number(v[2], 7, 2) }
	millis := func(l socket.Latency) string { return number(new(l.Mean/1e3), 7, 2) + number(new(l.Max/1e3), 7, 2) }
	roll, pitch, yaw := attitude(s.Quaternion)
	return []string{
		loopLine(s),
		label("m/s, rad/s  ahead   left   turn   degrees        ms, last second    mean  worst"),
		label("command   ") + three(s.Command[:]...) +
			label("   roll ") + number(roll, 7, 1) +
			label("   wake-up late    ") + millis(s.WakeLate),
		label("measured  ") + three(s.Velocity[0], s.Velocity[1], s.Gyro[2]) +
			label("   pitch") + number(pitch, 7, 1) +
			label("   step            ") + millis(s.Step),
		label("battery   ") + number(s.Voltage, 7, 1) + pad(" V", 14) +
			label("   yaw  ") + number(yaw, 7, 1) +
			label("   sense to command") + millis(s.SenseToCommand),
	}
}

// loopLine shows the rate, and counts what has gone wrong.
func loopLine(s *socket.Status) string {
	const slowShare = 0.98 // at 50 Hz, more than one tick a second is missing
	slow := s.Rate > 0 && s.Rate < slowShare*s.NominalRate
	count := func(n int64, what string) string { return paintIf(n > 0, yellow, fmt.Sprint(n, " ", what)) }
	return strings.Join([]string{
		paintIf(slow, yellow, fmt.Sprintf("%.1f of %.4g Hz", s.Rate, s.NominalRate)),
		count(s.MissedTicks, "missed"),
		paintIf(s.Link != "ok", red, "link "+plain(s.Link)),
		count(s.LinkErrors, "link errors"),
		count(s.NonFiniteActions, "non-finite actions"),
	}, "   ")
}

// attitude is in degrees, turning about z, then y, then x.
func attitude(q [4]*float64) (roll, pitch, yaw *float64) {
	if slices.Contains(q[:], nil) {
		return nil, nil, nil
	}
	w, x, y, z := *q[0], *q[1], *q[2], *q[3]
	norm := w*w + x*x + y*y + z*z
	if norm == 0 {
		return nil, nil, nil
	}
	const degrees = 180 / math.Pi
	return new(degrees * math.Atan2(2*(w*x+y*z), w*w-x*x-y*y+z*z)),
		new(degrees * math.Asin(max(min(2*(w*y-x*z)/norm, 1), -1))),
		new(degrees * math.Atan2(2*(w*z+x*y), w*w+x*x-y*y-z*z))
}

// jointTable is a heading, then a line for each joint.
func jointTable(s *socket.Status, width int) []string {
	const numbersWidth, gaugeWidth, minNameWidth = 39, 19, 14
	nameWidth := len("joint")
	for _, j := range s.Joints {
		nameWidth = max(nameWidth, ansi.StringWidth(plain(j.Name)))
	}
	nameWidth = min(nameWidth, max(width-numbersWidth-gaugeWidth, minNameWidth))

	lines := []string{paint(faint, pad("joint", nameWidth)+"     rad  target   rad/s     N.m  deg C  target - angle")}
	for _, j := range s.Joints {
		hot := j.Temperature != nil && *j.Temperature >= s.HotAt
		line := paintIf(hot || j.Error != "", red, pad(plain(j.Name), nameWidth)) +
			number(j.Position, 8, 3) + number(j.Target, 8, 3) +
			number(j.Velocity, 8, 1) + number(j.Torque, 8, 1) + paintIf(hot, red, number(j.Temperature, 7, 0))
		switch {
		case j.Error != "":
			line += "  " + paint(red, plain(j.Error))
		case j.Position != nil && j.Target != nil:
			line += "  " + gauge(*j.Target-*j.Position)
		case j.TargetTorque != nil && *j.TargetTorque != 0:
			line += "  asked" + number(j.TargetTorque, 7, 1) + " N.m"
		case j.TargetSpeed != nil:
			line += "  asked" + number(j.TargetSpeed, 7, 1) + " rad/s"
		}
		lines = append(lines, line)
	}
	return lines
}

// gauge draws an error of up to 0.4 rad either way.
func gauge(rad float64) string {
	const half, radPerCell = 8, 0.05
	n := int(min(math.Round(math.Abs(rad)/radPerCell), half))
	bar := paintIf(n == half, yellow, strings.Repeat("=", n))
	rest := paint(faint, strings.Repeat(".", half-n))
	empty := paint(faint, strings.Repeat(".", half))
	if rad < 0 {
		return rest + bar + "|" + empty
	}
	return empty + "|" + bar + rest
}
