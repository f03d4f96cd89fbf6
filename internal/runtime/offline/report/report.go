// Package report turns a log into one HTML page that needs nothing else.
package report

import (
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/record"
)

//go:embed page
var pageFiles embed.FS

// Write reads the rest of log, replays it, and writes the page. name is the log's, for the title.
// It returns the verdict. progress, which may be nil, is called now and then.
func Write(w io.Writer, log *record.Log, name string, progress func()) (Verdict, error) {
	d := newDigest(&log.Header)
	observe := func(t *record.Tick) {
		if d.observe(t); progress != nil && t.Index%4096 == 0 {
			progress()
		}
	}
	result, err := replay.Run(log, replay.Options{Observe: observe})
	var notReplayed error
	if err != nil && d.stats.Ticks == 0 {
		// What happened can still be shown, even if this version cannot run the log's models.
		notReplayed, err = err, log.Each(func(t *record.Tick) error {
			observe(t)
			return nil
		})
	}
	if err != nil {
		return Verdict{}, err
	}
	if d.stats.Ticks == 0 {
		return Verdict{}, errors.New("the log has no tick to show")
	}
	v := newView(name, log, d)
	v.addReplay(result, notReplayed)
	return v.Verdict, render(w, v)
}

func render(w io.Writer, v *view) error {
	inline := func(name string) (string, error) {
		text, err := fs.ReadFile(pageFiles, "page/"+name)
		return string(text), err
	}
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"css": func(name string) (template.CSS, error) {
			text, err := inline(name)
			return template.CSS(text), err
		},
		"script": func(name string) (template.JS, error) {
			text, err := inline(name)
			return template.JS(text), err
		},
		"clock":  clock,
		"ms":     func(d time.Duration) string { return fmt.Sprintf("%.2f", float64(d)/1e6) },
		"words":  func(s any) string { return strings.ReplaceAll(fmt.Sprint(s), "_", " ") },
		"rules":  func(r control.Rules) string { return strings.Join(r.Names(), ", ") },
		"heard":  func(l control.Link) bool { return l == control.LinkOK },
		"isDown": func(l control.Link) bool { return l == control.LinkDown },
	}).ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	return page.Execute(w, v)
}

// clock is a time since the first tick.
func clock(d time.Duration) string {
	d = d.Round(10 * time.Millisecond)
	seconds := (d % time.Minute).Seconds()
	switch {
	case d >= time.Hour:
		return fmt.Sprintf("%d:%02d:%05.2f", d/time.Hour, d%time.Hour/time.Minute, seconds)
	case d >= time.Minute:
		return fmt.Sprintf("%d:%05.2f", d/time.Minute, seconds)
	}
	return fmt.Sprintf("%.2f s", seconds)
}
