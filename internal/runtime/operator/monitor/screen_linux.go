package monitor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
	"github.com/trotrt/trot/internal/safetext"
)

// screen is all that is shown. Its own text is ASCII, for serial consoles.
type screen struct {
	width, height int
	firstJoint    int

	path    string
	status  *socket.Status // the last that came, or nil
	lost    error          // why there is no connection
	stalled bool
	held    [3]float32
	note    string
}

// Graphic renditions.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "33"

	inverse       = "7"
	blackOnGreen  = "30;42"
	blackOnYellow = "30;43"
	whiteOnRed    = "1;37;41"
)

func paint(style, text string) string { return "\x1b[" + style + "m" + text + "\x1b[m" }

func paintIf(when bool, style, text string) string {
	if when {
		return paint(style, text)
	}
	return text
}

var flatten = strings.NewReplacer("\n", " ", "\t", " ")

// plain defuses text that may come from a user's files.
func plain(text string) string { return flatten.Replace(safetext.Terminal(text)) }

// Snapshot is a status as plain lines, for where there is no terminal.
func Snapshot(status *socket.Status) string {
	s := screen{width: 200, status: status}
	lines := slices.Concat([]string{s.title()}, s.alert(), panel(status), []string{""}, jointTable(status, 80))
	return ansi.Strip(strings.Join(lines, "\n")) + "\n"
}

// draw fits the screen. As that shrinks, the gaps go, then the joints scroll, and then the panel goes.
// The mode, the fault and the keys stay.
func (s *screen) draw() string {
	top := append([]string{s.title()}, s.alert()...)
	bottom := strings.Split(keyboard.Help, "\n")
	if s.held != [3]float32{} {
		bottom[1] += paint(yellow, fmt.Sprintf("  holding %+.1f %+.1f %+.1f", s.held[0], s.held[1], s.held[2]))
	}
	if s.note != "" {
		bottom = slices.Insert(bottom, 0, paint(red, plain(s.note)))
	}
	room := max(s.height-len(top)-len(bottom), 0)
	body := make([]string, room)
	if s.status != nil {
		copy(body, s.body(room))
	}
	for i, line := range body {
		if s.lost != nil || s.stalled { // old numbers must not look live
			body[i] = paint(faint, ansi.Strip(line))
		}
	}
	lines := slices.Concat(top, body, bottom)
	lines = lines[:min(len(lines), max(s.height, 1))]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, s.width, "")
	}
	return strings.Join(lines, "\n")
}

func (s *screen) body(room int) []string {
	lines, table := panel(s.status), jointTable(s.status, s.width)
	const leastTable = 3 // a heading, a joint, and the line about scrolling
	if room < len(lines)+leastTable {
		return lines
	}
	if room > len(lines)+len(table) {
		lines = append(lines, "")
	}
	joints := table[1:]
	fit := room - len(lines) - 1 // less the heading
	if len(joints) <= fit {
		return append(lines, table...)
	}
	fit-- // less the line about scrolling
	s.firstJoint = max(min(s.firstJoint, len(joints)-fit), 0)
	more := fmt.Sprintf("joints %d to %d of %d; j and k scroll", s.firstJoint+1, s.firstJoint+fit, len(joints))
	return slices.Concat(lines, table[:1], joints[s.firstJoint:][:fit], []string{paint(faint, more)})
}

var modeStyles = map[string]string{"passive": inverse, "policy": blackOnGreen, "damping": whiteOnRed}

func (s *screen) title() string {
	badge := func(style, text string) string { return paint(style, fmt.Sprintf(" %-13s", text)) }
	st := s.status
	if st == nil {
		return badge(inverse, "WAITING")
	}
	style, ok := modeStyles[st.Mode]
	if !ok {
		style = blackOnYellow
	}
	mode := badge(style, strings.ToUpper(strings.ReplaceAll(plain(st.Mode), "_", " ")))
	if s.lost != nil {
		mode = badge(whiteOnRed, "DISCONNECTED")
	}
	names := fmt.Sprintf("  robot %s  policy %s", paint(bold, plain(st.Robot)), paint(bold, plain(st.Policy)))
	if len(st.Policies) > 1 {
		names += fmt.Sprintf(" (%d of %d)", slices.Index(st.Policies, st.Policy)+1, len(st.Policies))
	}
	t := int64(st.Time)
	clock := fmt.Sprintf(" %d:%02d:%02d", t/3600, t/60%60, t%60)
	return mode + pad(names, min(s.width, 80)-ansi.StringWidth(mode)-len(clock)-1) + clock
}

// warningSeconds is how long a warning is shown, for someone who was watching the robot and not the screen.
const warningSeconds = 60

// alert is the one thing that most needs saying, in up to three lines.
func (s *screen) alert() []string {
	style, text := green, "no fault"
	st := s.status
	switch {
	case s.lost != nil:
		style, text = yellow, s.lost.Error()+"; trying again"
	case st == nil:
		text = ""
	case s.stalled:
		style, text = red, "the control loop is not ticking"
	case st.Fault != nil:
		style, text = red, fmt.Sprintf("fault %s: %s; c clears it", st.Fault.Code, st.Fault.Message)
	case st.Warning != nil && st.Time-st.WarningTime < warningSeconds:
		style = yellow
		text = fmt.Sprintf("%.0f s ago, %s: %s", st.Time-st.WarningTime, st.Warning.Code, st.Warning.Message)
	}
	lines := strings.Split(ansi.Wrap(plain(text), max(s.width, 1), ""), "\n")
	lines = lines[:min(len(lines), 3)]
	for i, line := range lines {
		lines[i] = paint(style, line)
	}
	return lines
}

// pad cuts or fills text to a width.
func pad(text string, width int) string {
	text = ansi.Truncate(text, max(width, 0), "~")
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// number keeps to its width, whatever a broken sensor says.
func number(f *float64, width, places int) string {
	if f == nil {
		return fmt.Sprintf("%*s", width, "-")
	}
	// Adding zero turns -0 into 0, so that noise does not make a sign flicker.
	scale := math.Pow10(places)
	text := fmt.Sprintf("%*.*f", width, places, math.Round(*f*scale)/scale+0)
	if text[0] != ' ' {
		return fmt.Sprintf("%*.0e", width, *f)
	}
	return text
}
