package evaluate

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
)

//go:embed page.html
var pageText string

// WritePage writes one HTML file that needs no other, and no script.
func (r *Result) WritePage(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"nth":     func(index int) int { return index + 1 },
		"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
		"left":    func() int { return plotLeft },
		"right":   func() int { return plotRight },
		"top":     func() int { return plotTop },
	}).Parse(pageText)
	if err != nil {
		return err
	}
	var tracking, effort, margins []*plot
	for i, part := range velocityParts {
		p := r.alongCommand(i, part.name+", "+part.unit, func(p Point) float64 { return p.Velocity[i] }, true)
		tracking = append(tracking, p)
	}
	effort = append(effort,
		r.alongCommand(0, "Mechanical power, W", func(p Point) float64 { return p.Effort.Power }, false),
		r.alongCommand(0, "Peak torque, % of limit", func(p Point) float64 { return 100 * p.Effort.PeakTorque }, false),
		r.alongCommand(0, "RMS torque, % of limit", func(p Point) float64 { return 100 * p.Effort.RMSTorque }, false))
	for i := range r.Policies[0].Sweeps {
		margins = append(margins, r.marginPlot(i))
	}
	return page.Execute(w, map[string]any{
		"Result": r, "Tracking": tracking, "Effort": effort, "Margins": margins,
		"TrackingTable": r.trackingTable(), "EffortTable": r.effortTable(),
		"MarginTable": r.marginTable(), "DelayTable": r.delayTable(),
	})
}

// alongCommand plots a measure of the walks that had only one part of the velocity commanded.
// With ideal, it adds the line on which the measure equals the command.
func (r *Result) alongCommand(part int, title string, measure func(Point) float64, ideal bool) *plot {
	var x scale
	var values []float64
	lines := make([][]Point, len(r.Policies))
	for n, report := range r.Policies {
		for _, p := range report.Tracking.Points {
			if p.Command[(part+1)%3] != 0 || p.Command[(part+2)%3] != 0 {
				continue
			}
			lines[n] = append(lines[n], p)
			asked := round(float64(p.Command[part]))
			x.first, x.last = min(x.first, asked), max(x.last, asked)
			if p.Velocity != nil {
				values = append(values, measure(p))
			}
		}
		slices.SortFunc(lines[n], func(a, b Point) int { return cmp.Compare(a.Command[part], b.Command[part]) })
	}
	if ideal {
		values = append(values, x.first, x.last)
	}
	figure := newPlot(title, velocityParts[part].name+" command, "+velocityParts[part].unit, x, 1, values)
	if ideal {
		figure.addGuide(x.first, x.first, x.last, x.last)
	}
	for n, points := range lines {
		s := series{Policy: n}
		for _, p := range points {
			asked := float64(p.Command[part])
			if p.Velocity != nil {
				s.Dots = append(s.Dots, figure.place(asked, measure(p)))
			}
			if p.Falls+p.Stops > 0 {
				s.Crosses = append(s.Crosses, figure.place(asked, 0))
			}
		}
		figure.Series = append(figure.Series, s)
	}
	return figure
}

// marginPlot has the speeds along one axis, and under them a bar for each policy.
func (r *Result) marginPlot(index int) *plot {
	a := r.Policies[0].Sweeps[index].axis
	var speeds []float64
	// It ends a stride past the last policy's fall.
	end := 0
	for _, p := range r.Policies {
		w := p.Sweeps[index]
		end = max(end, slices.Index(w.axis.levels, *cmp.Or(w.Falls, &w.To))+a.stride)
		speeds = append(speeds, p.Speed)
		for _, point := range w.Speeds {
			speeds = append(speeds, point[1])
		}
	}
	x := scale{first: a.levels[0], last: a.levels[min(end, len(a.levels)-1)], logarithmic: a.logarithmic}
	figure := newPlot(a.title+": speed, m/s", a.label(), x, cmp.Or(a.shown, 1), speeds)
	for n, p := range r.Policies {
		w := p.Sweeps[index]
		figure.addGuide(x.first, p.Speed, x.last, p.Speed)
		if index == 0 {
			figure.addGuide(p.Delay.Total, figure.y.first, p.Delay.Total, figure.y.last)
		}
		s := series{Policy: n}
		for _, point := range w.Speeds {
			if w.Stopped == nil || figure.x.at(point[0]) < figure.x.at(*w.Stopped) {
				s.Dots = append(s.Dots, figure.place(point[0], point[1]))
			}
		}
		figure.Series = append(figure.Series, s)
		figure.Bars = append(figure.Bars, w.bar(n, figure.x))
		if w.Stopped != nil && (w.Falls == nil || *w.Falls != *w.Stopped) {
			figure.Caption = append(figure.Caption,
				fmt.Sprintf("%s is stopped by %s at %s%s", p.Name, w.StoppedBy, a.margin(w.Stopped), a.unit))
		}
	}
	return figure
}

func (w *Sweep) bar(policy int, x scale) bar {
	b := bar{Policy: policy, Y: float64(plotBottom + barPitch*(policy+1))}
	// Each span runs to the end, and covers those before it.
	classes := []string{"follows", "lost", "stopped", "falls"}
	for i, from := range []*float64{&w.From, w.CommandLost, w.Stopped, w.Falls} {
		if from != nil {
			const leastWidth = 3 // for what happens only at the last level
			start := min(x.at(*from), plotRight-leastWidth)
			b.Spans = append(b.Spans, span{classes[i], start, round(plotRight - start)})
		}
	}
	return b
}
