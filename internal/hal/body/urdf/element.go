package urdf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/safetext"
)

// Limits of one file. They are far beyond any quadruped's, and bound the time and memory that a wrong file takes.
const (
	MaxBytes     = 4 << 20
	maxDepth     = 64
	maxLinks     = 1000
	maxHull      = 2000 // contact points in the whole robot
	maxMagnitude = 1e30 // of a number, so that it fits a float32
	maxName      = 200  // bytes
)

// document keeps the first mistake, so that a reader goes on and asks once at the end.
type document struct {
	name string
	err  error
}

// element is an XML element that knows its line. One that the file lacks is not present, and never nil.
type element struct {
	doc      *document
	tag      string
	line     int
	present  bool
	attrs    []xml.Attr
	children []*element
}

func parseXML(name string, data []byte) (*element, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB", name, MaxBytes>>20)
	}
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	d := xml.NewDecoder(text)
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	top := &element{doc: &document{name: name}}
	open := []*element{top}
	for {
		line, _ := d.InputPos()
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			if strings.Contains(t.Name.Space, "xacro") {
				return nil, fmt.Errorf("%s:%d: this is a xacro template; "+
					"expand it first, with `xacro FILE -o robot.urdf`", name, line)
			}
			if len(open) > maxDepth {
				return nil, fmt.Errorf("%s:%d: nested more than %d levels deep", name, line, maxDepth)
			}
			e := &element{doc: top.doc, tag: t.Name.Local, line: line, present: true, attrs: t.Attr}
			parent := open[len(open)-1]
			parent.children = append(parent.children, e)
			open = append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}

	switch {
	case top.child("mujoco").present:
		return nil, fmt.Errorf("%s: this is a MuJoCo scene, not a URDF; "+
			"give it as --scene, with a preset or a URDF as the robot", name)
	case len(top.children) != 1 || !top.child("robot").present:
		return nil, fmt.Errorf("%s: this is not a URDF; expected XML with one <robot> element", name)
	}
	return top.children[0], nil
}

func (e *element) fail(format string, args ...any) {
	if e.doc.err == nil {
		e.doc.err = fmt.Errorf("%s:%d: %s", e.doc.name, e.line, safetext.Sprintf(format, args...))
	}
}

func (e *element) all(tag string) []*element {
	var found []*element
	for _, c := range e.children {
		if c.tag == tag {
			found = append(found, c)
		}
	}
	return found
}

func (e *element) child(tag string) *element {
	if found := e.all(tag); found != nil {
		return found[0]
	}
	return &element{doc: e.doc, tag: tag, line: e.line}
}

func (e *element) text(attr string) string {
	for _, a := range e.attrs {
		if a.Name.Local == attr {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// numbers reads an attribute of count numbers, which are zeros when it is absent.
func (e *element) numbers(attr string, count int) []float64 {
	out := make([]float64, count)
	text := e.text(attr)
	fields := strings.Fields(text)
	ok := len(fields) == count || text == ""
	for i := 0; ok && i < len(fields); i++ {
		v, err := strconv.ParseFloat(fields[i], 64)
		out[i] = v
		ok = err == nil && math.Abs(v) <= maxMagnitude
	}
	if ok {
		return out
	}

	want := "a finite number"
	if count > 1 {
		want = fmt.Sprintf("%d finite numbers between spaces", count)
	}
	switch {
	case strings.Contains(text, "${"):
		want += "; expand the file with xacro first"
	case strings.Contains(text, ","):
		want += ", with a decimal point and no comma"
	}
	e.fail("<%s> has %s=%.60q, expected %s", e.tag, attr, text, want)
	return make([]float64, count)
}

func (e *element) number(attr string) float64 { return e.numbers(attr, 1)[0] }

// size is a number that must not be negative.
func (e *element) size(attr string) float64 {
	v := e.number(attr)
	if v < 0 {
		e.fail("<%s> has %s=\"%g\", which must not be negative", e.tag, attr, v)
	}
	return v
}

func (e *element) vec(attr string) geom.Vec { return geom.V([3]float64(e.numbers(attr, 3))) }

// origin is where an element's <origin> puts it, when its parent is at the given frame.
func (e *element) origin(parent *geom.Frame) geom.Frame {
	o := e.child("origin")
	return parent.Then(&geom.Frame{Rotation: geom.RollPitchYaw(o.vec("rpy")), Position: o.vec("xyz")})
}
