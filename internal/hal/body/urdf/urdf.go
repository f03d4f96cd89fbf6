package urdf

import (
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/safetext"
)

// Model is what a URDF says. A limit that it leaves out is zero, as are poses and gains.
type Model struct {
	Name string
	// Joints are in the order of a walk down the tree, which says nothing about the hardware.
	Joints []hal.Joint
	Bodies []hal.Body
	// Doubts are the figures that look like typos.
	Doubts []string
	links  []link
	// endless marks the bodies whose joints have no end stops.
	endless map[int]bool
}

// link remembers where a link went when it was merged into a body.
type link struct {
	name   string
	body   int
	origin geom.Vec
	hull   []hal.Sphere
}

// Parse reads a URDF; name is the file's name in messages. The locked joints are held at zero.
func Parse(name string, data []byte, locked []string) (*Model, error) {
	robot, err := parseXML(name, data)
	if err != nil {
		return nil, err
	}
	t := tree{Model: &Model{Name: robot.text("name"), endless: map[int]bool{}}, locked: locked}
	root := t.index(robot)
	if robot.doc.err != nil {
		return nil, robot.doc.err
	}
	t.Bodies = []hal.Body{{Name: root.text("name"), Parent: -1, Joint: -1, Origin: pose(&home)}}
	t.merge(root, 0, &home)
	for _, l := range robot.all("link") {
		if !slices.ContainsFunc(t.links, func(m link) bool { return m.name == l.text("name") }) {
			l.fail("link %q is in a closed loop of joints; the robot must be a tree", l.text("name"))
		}
	}
	if n := len(t.Joints); n < 1 || n > hal.MaxJoints {
		robot.fail("the robot has %d moving joints; 1 to %d are supported", n, hal.MaxJoints)
	}
	if robot.doc.err != nil {
		return nil, robot.doc.err
	}
	t.checkTwins(name)
	return t.Model, nil
}

var home = geom.Frame{Rotation: geom.Identity()}

func pose(f *geom.Frame) hal.Pose {
	return hal.Pose{Position: f.Position.Array(), Rotation: f.Rotation.Array()}
}

// tree turns links and joints into bodies.
type tree struct {
	*Model
	locked []string
	byName map[string]*element   // links
	below  map[string][]*element // joints, by their parent link
	points int                   // in all hulls so far
}

// index checks the names, notes which joints hang from which link, and returns the root link.
func (t *tree) index(robot *element) *element {
	links, joints := robot.all("link"), robot.all("joint")
	if len(links) == 0 || max(len(links), len(joints)) > maxLinks {
		robot.fail("the robot has %d links and %d joints; 1 to %d of each are supported",
			len(links), len(joints), maxLinks)
		return nil
	}
	linkNames, jointNames := uniqueNames(links), uniqueNames(joints)
	t.byName, t.below = map[string]*element{}, map[string][]*element{}
	for i, l := range links {
		t.byName[linkNames[i]] = l
	}
	for _, name := range t.locked {
		if !slices.Contains(jointNames, name) {
			robot.fail("there is no joint %q to lock; did you mean %q?", name, safetext.Nearest(name, jointNames))
		}
	}

	hasParent := map[string]bool{}
	for _, j := range joints {
		parent, child := j.child("parent").text("link"), j.child("child").text("link")
		for _, name := range []string{parent, child} {
			if t.byName[name] == nil {
				j.fail("joint %q joins link %.60q, which is not in the file; did you mean %q?",
					j.text("name"), name, safetext.Nearest(name, linkNames))
				return nil
			}
		}
		if hasParent[child] {
			j.fail("link %q is the child of two joints; the robot must be a tree", child)
		}
		hasParent[child] = true
		t.below[parent] = append(t.below[parent], j)
	}
	orphans := slices.DeleteFunc(linkNames, func(name string) bool { return hasParent[name] })
	return t.findRoot(robot, orphans)
}

// findRoot picks the robot's base, given the links that have no parent.
func (t *tree) findRoot(robot *element, orphans []string) *element {
	var roots []string
	for _, name := range orphans {
		// A link that nothing joins, such as a forgotten "world", is no part of the robot.
		unjoined := len(t.below) > 0 && t.below[name] == nil
		if unjoined && !t.byName[name].child("inertial").present {
			t.links = append(t.links, link{name: name})
		} else {
			roots = append(roots, name)
		}
	}
	if len(roots) != 1 {
		robot.fail("found %d links with no parent %.40q, expected one: the robot must be a single tree",
			len(roots), roots[:min(len(roots), 4)])
		return nil
	}

	// Nor is a link that stands for the world, from which the robot hangs.
	root := roots[0]
	if joints := t.below[root]; len(joints) == 1 {
		kind := joints[0].text("type")
		if kind == "floating" || root == "world" && kind == "fixed" {
			t.links = append(t.links, link{name: root})
			root = joints[0].child("child").text("link")
		}
	}
	return t.byName[root]
}

func uniqueNames(elements []*element) []string {
	var names []string
	for _, e := range elements {
		name := e.text("name")
		if name == "" || len(name) > maxName || slices.Contains(names, name) {
			e.fail("the name %.60q of this <%s> is empty, over %d bytes or used twice", name, e.tag, maxName)
		}
		names = append(names, name)
	}
	return names
}

// merge adds a link, which stands at a frame of a body, and all below it.
func (t *tree) merge(l *element, body int, at *geom.Frame) {
	hull := readHull(l, at)
	t.points += len(hull)
	if t.points > maxHull {
		l.fail("the collision shapes have over %d corners and spheres in all; simplify them", maxHull)
		return
	}
	t.links = append(t.links, link{l.text("name"), body, at.Position, hull})
	t.Bodies[body].Hull = append(t.Bodies[body].Hull, hull...)
	addInertia(&t.Bodies[body], l.child("inertial"), at)
	t.checkMoments(l)

	for _, j := range t.below[l.text("name")] {
		child, origin := t.byName[j.child("child").text("link")], j.origin(at)
		if j.text("type") == "fixed" || slices.Contains(t.locked, j.text("name")) {
			t.merge(child, body, &origin)
			continue
		}
		t.Bodies = append(t.Bodies, hal.Body{
			Name: child.text("name"), Parent: body, Joint: len(t.Joints),
			Origin: pose(&origin), Axis: readAxis(j).Array(),
		})
		joint := readJoint(j)
		t.Joints = append(t.Joints, joint)
		t.endless[len(t.Bodies)-1] = j.text("type") == "continuous" || min(-joint.Min, joint.Max) >= endlessRange
		t.merge(child, len(t.Bodies)-1, &home)
	}
}

func readAxis(j *element) geom.Vec {
	if j.child("axis").text("xyz") == "" {
		return geom.Vec{X: 1}
	}
	axis := j.child("axis").vec("xyz")
	if axis.Norm() < 1e-6 {
		j.fail("the axis of joint %q has no length", j.text("name"))
	}
	return axis.Scale(1 / axis.Norm())
}

func readJoint(j *element) hal.Joint {
	name, limit := j.text("name"), j.child("limit")
	joint := hal.Joint{
		Name: name, Min: float32(limit.number("lower")), Max: float32(limit.number("upper")),
		MaxTorque: float32(limit.size("effort")), MaxVelocity: float32(limit.size("velocity")),
		Friction: float32(j.child("dynamics").size("friction")),
	}
	lock := fmt.Sprintf("hold it still with `locked: [%s]` in a robot.yaml", name)
	kind := j.text("type")
	switch {
	case j.child("mimic").present:
		j.fail("joint %q mimics another, which is not supported; %s", name, lock)
	case kind == "continuous":
		joint.Min, joint.Max = -2*math.Pi, 2*math.Pi
	case kind != "revolute":
		j.fail("joint %q has type %.60q, expected revolute, continuous or fixed; %s", name, kind, lock)
	}
	return joint
}
