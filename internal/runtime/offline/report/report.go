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
	"github.com/trotrt/trot/internal/runtime/offline/diagnose"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/record"
)

//go:embed page
var pageFiles embed.FS

// Options are all optional.
type Options struct {
	// Name is the log's, for the title.
	Name string
	// From and To limit the page to those times since the first tick. A To of 0 is the log's end.
	From, To time.Duration
	// NoDiagnosis leaves out the search for causes, which takes most of the time.
	NoDiagnosis bool
	// Progress is called now and then while the log is read.
	Progress func()
}

func (o *Options) partial() bool { return o.From > 0 || o.To > 0 }

// Write reads the rest of log, replays and diagnoses it, and writes the page.
func Write(w io.Writer, log *record.Log, o Options) (Verdict, error) {
	const progressTicks = 4096 // between two calls of Progress
	d, diagnosis := newDigest(&log.Header), diagnose.New(&log.Header)
	var read int64
	var length time.Duration
	observe := func(t *record.Tick) {
		read++
		length = t.Elapsed + log.Period
		if o.Progress != nil && read%progressTicks == 0 {
			o.Progress()
		}
		switch {
		case t.Elapsed < o.From:
			d.skip(t)
		case o.To == 0 || t.Elapsed <= o.To:
			d.observe(t)
			if !o.NoDiagnosis {
				diagnosis.Observe(t)
			}
		}
	}

	run := &run{log: log, digest: d, options: o}
	var err error
	run.replay, err = replay.Run(log, replay.Options{Observe: observe})
	if err != nil && read == 0 {
		// What happened can still be shown, even if this version cannot run the log's models.
		run.notReplayed = err
		err = log.Each(func(t *record.Tick) error {
			observe(t)
			return nil
		})
	}
	switch {
	case err != nil:
		return Verdict{}, err
	case read == 0:
		return Verdict{}, errors.New("the log has no tick to show")
	case d.stats.Ticks == 0:
		return Verdict{}, fmt.Errorf("the log has no tick in that range of time; it is %s long", clock(length))
	}

	d.tracker.endWindow()
	if !o.NoDiagnosis {
		run.diagnosis = diagnosis.Finish(nil)
	}
	v := newView(run)
	return v.Verdict, render(w, v)
}

// run is all that is known once the log has been read.
type run struct {
	*digest
	log     *record.Log
	options Options
	// replay is nil if notReplayed is not, and diagnosis is nil with Options.NoDiagnosis.
	replay      *replay.Result
	notReplayed error
	diagnosis   *diagnose.Result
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
		"fixed":  func(v float32) string { return fixed(float64(v)) },
		"ms":     func(d time.Duration) string { return fixed(float64(d) / 1e6) },
		"words":  func(s any) string { return strings.ReplaceAll(fmt.Sprint(s), "_", " ") },
		"spans":  spans,
		"rules":  func(r control.Rules) string { return strings.Join(r.Names(), ", ") },
		"heard":  func(l control.Link) bool { return l == control.LinkOK },
		"isDown": func(l control.Link) bool { return l == control.LinkDown },
	}).ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	return page.Execute(w, v)
}
