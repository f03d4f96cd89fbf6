package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/hal/body/urdf"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/yamlfile"
)

// describe fills in the Description.
func (r *Robot) describe(files robotFiles) error {
	r.OrderKnown = files.get("joints").Present()
	r.Name = strings.TrimSuffix(filepath.Base(r.Source), filepath.Ext(r.Source))
	var model *urdf.Model
	if files[0].Get("urdf").Present() {
		var err error
		model, err = r.readBody(files)
		if err != nil {
			return err
		}
	} else {
		r.takeJointsOnly(files[0].Node)
	}
	if name := files.get("name"); name.Present() {
		r.Name = name.Text()
	}
	r.Signals = readSensors(files.get("sensors"))
	if err := files.err(); err != nil {
		return err
	}
	if err := r.readJointValues(files, model); err != nil {
		return err
	}
	if err := r.Validate(); err != nil {
		return fmt.Errorf("%s: %w", r.Source, err)
	}
	return nil
}

// readBody takes the joints, bodies and feet from the URDF that the first file names.
func (r *Robot) readBody(files robotFiles) (*urdf.Model, error) {
	source := files[0].Get("urdf")
	path, data, err := files[0].readURDF(source.Text())
	if err != nil && !files[0].bare {
		source.Fail("%w", err)
	}
	locked := files[0].Get("locked").Texts()
	if err := cmp.Or(files.err(), err); err != nil {
		return nil, err
	}
	model, err := urdf.Parse(path, data, locked)
	if err != nil {
		return nil, err
	}

	r.Name = cmp.Or(model.Name, r.Name)
	r.Doubts = model.Doubts
	r.takeBody(model, files.get("joints"), files.get("feet"))
	if files.err() == nil && stance.OnItsSide(&r.Description) {
		return nil, fmt.Errorf("%s: the robot lies on its side in the frame of link %q, "+
			"which must be x forward, y left, z up\n"+
			"  add a root link, with a fixed joint whose <origin rpy> turns the robot upright", path, r.Bodies[0].Name)
	}
	return model, nil
}

func (r *Robot) takeJointsOnly(file *yamlfile.Node) {
	if !file.Get("joints").Present() {
		file.Fail("the file describes no robot; give `base: PRESET`, `urdf: FILE`, or `joints` with their limits")
	}
	for _, key := range []string{"feet", "locked", "wheel_radius"} {
		if file.Get(key).Present() {
			file.Get(key).Fail("this needs a `urdf`")
		}
	}
	for _, name := range readHardwareOrder(file.Get("joints")) {
		r.Joints = append(r.Joints, hal.Joint{Name: name})
	}
}

func readHardwareOrder(order *yamlfile.Node) []string {
	names := order.Texts()
	if len(names) < 1 || len(names) > hal.MaxJoints {
		order.Fail("found %d joints; 1 to %d are supported", len(names), hal.MaxJoints)
		return nil
	}
	for i, item := range order.Items() {
		if slices.Index(names, names[i]) != i {
			item.Fail("joint %q is listed twice", names[i])
		}
	}
	return names
}

func (r *Robot) takeBody(model *urdf.Model, order, feet *yamlfile.Node) {
	r.Joints, r.Bodies = model.Joints, model.Bodies
	if order.Present() {
		r.reorder(order)
	}
	for _, item := range feet.Items() {
		foot, err := model.Foot(item.Text())
		if err != nil {
			item.Fail("%w", err)
		} else if slices.ContainsFunc(r.Feet, func(f hal.Foot) bool { return f.Body == foot.Body }) {
			item.Fail("this leg has a foot already")
		}
		r.Feet = append(r.Feet, foot)
	}
	if !feet.Present() {
		r.Feet = model.Feet()
		slices.SortFunc(r.Feet, func(a, b hal.Foot) int { return r.Bodies[a.Body].Joint - r.Bodies[b.Body].Joint })
	}
	if order.Err() == nil {
		r.findWheels(model)
	}
}

// reorder puts the joints in the hardware's order.
func (r *Robot) reorder(order *yamlfile.Node) {
	names, known := readHardwareOrder(order), r.JointNames()
	for i, name := range names {
		if !slices.Contains(known, name) {
			order.Items()[i].Fail("the robot has no moving joint %.60q; did you mean %q?",
				name, safetext.Nearest(name, known))
		}
	}
	for _, name := range known {
		if !slices.Contains(names, name) {
			order.Fail("the robot's joint %q is not listed; add it, or name it under `locked` if no motor drives it",
				name)
		}
	}
	if order.Err() != nil {
		return
	}
	joints := make([]hal.Joint, len(names))
	for i := 1; i < len(r.Bodies); i++ {
		b := &r.Bodies[i]
		to := slices.Index(names, known[b.Joint])
		joints[to] = r.Joints[b.Joint]
		b.Joint = to
	}
	r.Joints = joints
}

func readSensors(list *yamlfile.Node) hal.Signals {
	if !list.Present() {
		return hal.HasTorque | hal.HasTemperature | hal.HasAcceleration | hal.HasVoltage
	}
	var signals hal.Signals
	names := strings.Split((^hal.Signals(0)).String(), ", ") // all of them, in the order of the bits
	for _, item := range list.Items() {
		signals |= 1 << item.Required().Choice(names...)
	}
	return signals
}
