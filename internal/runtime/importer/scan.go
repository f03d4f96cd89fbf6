package importer

import (
	"fmt"
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// This file reads height scanners.

const (
	scanName = "height_scan"
	// isaacScanOffset is the default of Isaac Lab's function, and a constant in legged_gym's. mjlab's is 0.
	isaacScanOffset = 0.5
	// maxScanSide, in points, only bounds what a damaged config can ask for.
	maxScanSide = 1 << 10
	// rounding is what a config's decimal numbers may be off by.
	rounding = 1e-6
)

// unknownScan is a scan whose points no file gives. A size of 0 means all that the model's input has left.
func unknownScan(size int) policy.Term {
	supplied := policy.External{Name: scanName, Size: size, MaxAge: externalAge}
	return policy.Term{Kind: policy.ExternalTerm, External: supplied}
}

func heightScan(grid policy.Grid) policy.Term {
	return policy.Term{Kind: policy.HeightScan, Grid: grid, External: policy.External{MaxAge: externalAge}}
}

// gymScan is legged_gym's stock scan.
func gymScan() policy.Term {
	t := heightScan(policy.Grid{
		X: steps(-0.8, 0.1, 17), Y: steps(-0.5, 0.1, 11), YFastest: true, Height: isaacScanOffset, Cell: 0.1,
	})
	t.Scale = []float32{5}
	t.Clip = limit(1)
	t.ClipFirst = true
	return t
}

// steps are rounded to micrometres, so that policy.yaml has 0 and not 1e-16.
func steps(first, step float64, count int) (places []float32) {
	for i := range count {
		places = append(places, float32(math.Round(1e6*(first+float64(i)*step))/1e6)+0) // adding 0 turns -0 into 0
	}
	return places
}

// scanner is a ray caster, as either framework's config has it.
type scanner struct {
	pattern *yamlfile.Node
	// body carries it, and alignment is how it turns with that. Either is "" if the file does not say.
	body, alignment string
	shift           [2]float64
	turned          bool
	// overshoot is how far past the end of a side its last point may lie, in steps.
	overshoot float64
	offset    float64
}

func isaacScanner(env *document, params *yamlfile.Node) (s scanner, found bool) {
	name := params.Get("sensor_cfg", "name")
	if !name.Present() || !has(env.Node, "scene", name.Text(), "pattern_cfg") {
		return s, false
	}
	sensor := env.Get("scene", name.Text())
	s = scanner{pattern: sensor.Get("pattern_cfg"), body: carrier(sensor), overshoot: rounding, offset: isaacScanOffset}
	s.alignment = optionalText(sensor.Get("ray_alignment"))
	s.turned = isTurned(sensor)
	// The older key wins where a file has both.
	if yawOnly := sensor.Get("attach_yaw_only"); yawOnly.Present() {
		s.alignment = "base"
		if yawOnly.Bool() {
			s.alignment = "yaw"
		}
	}
	// Its z only lifts the rays' origins.
	if position := sensor.Get("offset", "pos"); position.Present() {
		s.shift = [2]float64(position.Floats(3))
	}
	return s, true
}

func mjlabScanner(env *document, params *yamlfile.Node) (s scanner, found bool) {
	name := optionalText(params.Get("sensor_name"))
	for _, sensor := range env.Get("scene", "sensors").Items() {
		if !has(sensor, "pattern") || optionalText(sensor.Get("name")) != name {
			continue
		}
		s = scanner{pattern: sensor.Get("pattern"), alignment: optionalText(sensor.Get("ray_alignment"))}
		s.overshoot = 0.5 - rounding
		frame := sensor.Get("frame")
		if frame.IsList() {
			if len(frame.Items()) != 1 {
				return s, false
			}
			frame = frame.Items()[0]
		}
		s.body = optionalText(frame.Get("name"))
		if kind := optionalText(frame.Get("type")); kind != "" && kind != "body" {
			s.body = "a " + kind // whose place is in the MJCF alone
		}
		return s, true
	}
	return s, false
}

// carrier is the body that an Isaac Lab sensor is on, or "".
func carrier(sensor *yamlfile.Node) string {
	_, body := path.Split(optionalText(sensor.Get("prim_path")))
	return body
}

var baseName = regexp.MustCompile(`(?i)^((base|trunk|body|torso|chassis|pelvis)(_?link)?)?$`)

// isTurned reports whether an Isaac Lab sensor's axes differ from those of its body.
func isTurned(sensor *yamlfile.Node) bool {
	rotation := sensor.Get("offset", "rot")
	notZero := func(v float64) bool { return math.Abs(v) > rounding }
	return rotation.Present() && slices.ContainsFunc(rotation.Floats(4)[1:], notZero)
}

// unlike says how the scanner differs from what the height_scan term measures, or is "".
func (s *scanner) unlike() string {
	direction := s.pattern.Get("direction")
	switch {
	case !baseName.MatchString(s.body):
		return "it is on " + s.body + ", not the base"
	case s.alignment != "" && s.alignment != "yaw":
		return "it does not turn with the base's yaw alone"
	case s.turned || direction.Present() && !isDown(direction.Floats(3)):
		return "it is turned, or its rays do not point down"
	}
	return ""
}

func isDown(v []float64) bool { return v[0] == 0 && v[1] == 0 && v[2] < 0 }

func (s *scanner) grid(params *yamlfile.Node) policy.Grid {
	step := s.pattern.Get("resolution").FloatIn(1e-4, 100, 1)
	var sides [2][]float32
	for axis, length := range s.pattern.Get("size").Floats(len(sides)) {
		count := math.Floor(math.Abs(length)/step+s.overshoot) + 1
		if count > maxScanSide {
			s.pattern.Fail("a side of the scan has %g points, and the limit is %d", count, maxScanSide)
			count = 1
		}
		sides[axis] = steps(s.shift[axis]-math.Abs(length)/2, step, int(count))
	}
	return policy.Grid{
		X: sides[0], Y: sides[1], YFastest: s.pattern.Get("ordering").Choice("xy", "yx") == 1,
		Height: float32(params.Get("offset").FloatIn(-100, 100, s.offset)),
	}
}

// readScan makes an unknown scan into a height_scan term, if env.yaml gives its points.
func (d *draft) readScan(env *document, t *policy.Term, params *yamlfile.Node) {
	read := isaacScanner
	if env.format == mjlabEnv {
		read = mjlabScanner
	}
	s, found := read(env, params)
	if !found || !has(s.pattern, "resolution") || !has(s.pattern, "size") {
		return
	}
	grid := s.grid(params)
	if why := s.unlike(); why != "" {
		d.warnf("Trot cannot measure the height scan of %s, since %s", env.name(), why)
		t.External.Size = len(grid.X) * len(grid.Y)
		return
	}
	*t = heightScan(grid)
}

// nameScans tells apart the scans of a policy that has several.
func (d *draft) nameScans() {
	var seen []*policy.Term
	for _, o := range d.spec.Observations {
		for i := range o.Terms {
			t := &o.Terms[i]
			if e, _ := t.Supplied(); e.Name != scanName {
				continue
			}
			scan := slices.IndexFunc(seen, func(other *policy.Term) bool {
				return other.External.Size == t.External.Size && reflect.DeepEqual(other.Grid, t.Grid)
			})
			if scan < 0 {
				scan = len(seen)
				seen = append(seen, t)
			}
			if scan > 0 {
				t.External.Name = fmt.Sprintf("%s_%d", scanName, scan+1)
			}
		}
	}
}
