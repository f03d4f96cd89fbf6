package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Table has a column for each policy.
type Table struct {
	Title string
	Rows  []Row
}

// Row is one figure of every policy.
type Row struct {
	Label string
	Cells []string
}

// none stands for a figure that does not exist.
const none = "-"

var velocityParts = [3]struct{ name, unit string }{{"Forward", "m/s"}, {"Sideways", "m/s"}, {"Turning", "rad/s"}}

// Setting says what was simulated.
func (r *Result) Setting() string {
	text := fmt.Sprintf("%d walks of robot %s with %s", r.Walks, r.Robot, r.Motors)
	text += fmt.Sprintf(", %d %s", r.Seeds, plural(r.Seeds, "seed"))
	if r.Scene != "" {
		text += ", in " + r.Scene
	}
	if r.Flaws != nil {
		text += ", and these flaws: " + strings.Join(r.Flaws, "; ")
	}
	return text + "."
}

func plural(count int, word string) string {
	if count == 1 {
		return word
	}
	return word + "s"
}

// Tables puts the result into words.
func (r *Result) Tables() []Table {
	return []Table{r.trackingTable(), r.effortTable(), r.marginTable(), r.delayTable()}
}

func (r *Result) row(label string, cell func(*Report) string) Row {
	row := Row{Label: label}
	for _, p := range r.Policies {
		row.Cells = append(row.Cells, cell(p))
	}
	return row
}

func (r *Result) ground() string {
	if r.Scene != "" {
		return "in the scene"
	}
	return "on " + r.Terrain + " ground"
}

func (r *Result) trackingTable() Table {
	t := Table{Title: "Tracking " + r.ground() + ": RMS error, over the range of commands"}
	for i, part := range velocityParts {
		t.Rows = append(t.Rows, r.row(part.name+", "+part.unit, func(p *Report) string {
			if p.Tracking.RMSError == nil {
				return none
			}
			span := p.Tracking.Range[i]
			return fmt.Sprintf("%.2f over %.3g to %.3g", p.Tracking.RMSError[i], span[0], span[1])
		}))
	}
	count := func(label string, walks func(Point) int) Row {
		return r.row(label, func(p *Report) string {
			sum := 0
			for _, point := range p.Tracking.Points {
				sum += walks(point)
			}
			return fmt.Sprintf("%d of %d", sum, r.Seeds*len(p.Tracking.Points))
		})
	}
	t.Rows = append(t.Rows,
		count("Walks off their command", func(p Point) int { return p.Misses }),
		count("Walks stopped by a rule", func(p Point) int { return p.Stops }),
		count("Walks that fell", func(p Point) int { return p.Falls }))
	return t
}

func (r *Result) effortTable() Table {
	row := func(label, format string, measure func(*Effort) float64) Row {
		return r.row(label, func(p *Report) string {
			usual, most := none, none
			if p.Effort != nil {
				usual = fmt.Sprintf(format, measure(p.Effort))
			}
			var all []float64
			for _, point := range p.Tracking.Points {
				if point.Effort != nil {
					all = append(all, measure(point.Effort))
				}
			}
			if all != nil {
				most = fmt.Sprintf(format, slices.Max(all))
			}
			return usual + " / " + most
		})
	}
	return Table{"Effort " + r.ground() + ": at the speed below / the most at any command", []Row{
		r.row("Speed, m/s", func(p *Report) string { return number(p.Speed) }),
		row("Mechanical power, W", "%.0f", func(e *Effort) float64 { return e.Power }),
		row("Peak torque, % of limit", "%.0f", func(e *Effort) float64 { return 100 * e.PeakTorque }),
		row("RMS torque, % of limit", "%.0f", func(e *Effort) float64 { return 100 * e.RMSTorque }),
		row("Torque clamped, % of ticks", "%.0f", func(e *Effort) float64 { return 100 * e.TorqueClamped }),
		row("Range clamped, % of ticks", "%.0f", func(e *Effort) float64 { return 100 * e.RangeClamped }),
	}}
}

func (r *Result) marginTable() Table {
	t := Table{Title: "Margins when walking ahead: command lost / stopped by a safety rule / falls (- is never)"}
	for i, first := range r.Policies[0].Sweeps {
		a := first.axis
		t.Rows = append(t.Rows, r.row(a.label()+", to "+a.number(first.To), func(p *Report) string {
			w := p.Sweeps[i]
			return a.margin(w.CommandLost) + " / " + a.margin(w.Stopped) + " / " + a.margin(w.Falls)
		}))
	}
	return t
}

func (r *Result) delayTable() Table {
	t := Table{"Delay that the robot will have", []Row{
		r.row("Its link, as emulated", func(p *Report) string {
			if p.Delay.Link == nil {
				return "unknown"
			}
			return milliseconds(*p.Delay.Link)
		}),
		r.row("This computer", func(p *Report) string { return milliseconds(p.Delay.Computer) }),
	}}
	if r.Policies[0].Delay.Stated > 0 {
		stated := func(p *Report) string { return milliseconds(p.Delay.Stated) }
		t.Rows = append(t.Rows, r.row("Stated in robot.yaml", stated))
	}
	t.Rows = append(t.Rows, r.row("Expected", func(p *Report) string { return milliseconds(p.Delay.Total) }))
	return t
}

// Notes are the sentences that follow a policy's verdict.
func (r *Report) Notes() (notes []string) {
	if r.Delay.LinkUnknown != "" {
		notes = append(notes, "That leaves out the link: "+r.Delay.LinkUnknown+".")
	}
	for _, n := range r.SlowNetworks {
		if !n.late() { // else the verdict says so
			notes = append(notes, n.sentence()+".")
		}
	}
	var failed []string
	for _, p := range r.Tracking.Points {
		if p.Falls+p.Stops > 0 {
			failed = append(failed, fmt.Sprintf("%g,%g,%g", p.Command[0], p.Command[1], p.Command[2]))
		}
	}
	const mostNamed = 4 // keeps the note to about a line
	if len(failed) > mostNamed {
		failed = append(failed[:mostNamed], fmt.Sprintf("and %d more", len(failed)-mostNamed))
	}
	if failed != nil {
		notes = append(notes, "It fell or was stopped at these commands: "+strings.Join(failed, "; ")+".")
	}
	return notes
}

func (a *axis) label() string {
	if a.unit == "" {
		return a.title
	}
	return a.title + " (" + strings.TrimSpace(a.unit) + ")"
}

func (a *axis) number(level float64) string { return number(level * cmp.Or(a.shown, 1)) }

func (a *axis) margin(level *float64) string {
	if level == nil {
		return none
	}
	return a.number(*level)
}

func number(v float64) string { return strconv.FormatFloat(digits(v, 3), 'f', -1, 64) }

func milliseconds(seconds float64) string { return number(math.Round(1e5*seconds)/100) + " ms" }
