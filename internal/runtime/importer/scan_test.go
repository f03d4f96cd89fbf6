package importer

import (
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
)

func lastTerm(r *Result) policy.Term {
	terms := r.Policy.Spec().Observations[0].Terms
	return terms[len(terms)-1]
}

func firstPoints(g policy.Grid) (points [3][2]float32) {
	for i := range points {
		points[i][0], points[i][1] = g.Point(i)
	}
	return points
}

// scannerRun adds keys to the sample's scanner.
func scannerRun(t *testing.T, keys ...string) files {
	return envRun(t, "  height_scanner:\n", "  height_scanner:\n    "+strings.Join(keys, "\n    ")+"\n")
}

func TestIsaacLabScans(t *testing.T) {
	o := Options{Joints: simulatorOrder}
	grid := lastTerm(scannerRun(t, "attach_yaw_only: null", "ray_alignment: yaw", "offset: {pos: [0.25, 0, 20]}",
		"prim_path: /World/envs/env_.*/Robot/trunk").must(t, o)).Grid
	same(t, "shifted", []any{firstPoints(grid), grid.Height},
		[]any{[3][2]float32{{0.1, -0.05}, {0.2, -0.05}, {0.3, -0.05}}, 0.5})

	grid = lastTerm(envRun(t, "resolution: 0.1", "resolution: 0.1\n      ordering: yx",
		"        sensor_cfg: {name: height_s", "        offset: 0.3\n        sensor_cfg: {name: height_s").must(t,
		o)).Grid
	same(t, "y first", []any{firstPoints(grid), grid.Height},
		[]any{[3][2]float32{{-0.15, -0.05}, {-0.15, 0.05}, {-0.05, -0.05}}, 0.3})

	for key, why := range map[string]string{
		"attach_yaw_only: false":            "yaw alone",
		"ray_alignment: world":              "yaw alone",
		"prim_path: /World/Robot/FL_foot":   "on FL_foot",
		"offset: {rot: [0.7, 0.0, 0, 0.7]}": "turned",
	} {
		r := scannerRun(t, key).must(t, o)
		same(t, key, lastTerm(r), unknownScan(8))
		r.warned(t, "cannot measure", why)
	}
	_, err := envRun(t, "resolution: 0.1", "resolution: 0.0001").try(t, o)
	refused(t, err, "3001 points")
}

func TestTwoScansGetTwoNames(t *testing.T) {
	const second = "    low:\n      func: mdp:height_scan\n      params: {sensor_cfg: {name: " +
		"height_scanner}, offset: 0}\n"
	r := envRun(t, "  critic:\n", second+"  critic:\n").with("exported/policy.onnx", onnx(32, 4)).must(t,
		Options{Joints: simulatorOrder})
	same(t, "names", each(r.Policy.Externals(), func(e policy.External) string { return e.Name }),
		[]string{"height_scan", "height_scan_2"})
}

func TestLeggedGymScan(t *testing.T) {
	p := files{"a.onnx": onnx(235, 12)}.must(t, Options{Preset: "legged-gym"}).Policy
	grid := p.Spec().Observations[0].Terms[7].Grid
	same(t, "points", []any{firstPoints(grid), grid.Height},
		[]any{[3][2]float32{{-0.8, -0.5}, {-0.8, -0.4}, {-0.8, -0.3}}, 0.5})
	pipe, r := p.NewPipeline(), p.NewReadings()
	copy(r.External[0], f32{-0.125, 3})
	pipe.Observe(r)
	same(t, "values", pipe.Observation()[48:50], f32{-0.625, 5})
}

func TestMjlabScan(t *testing.T) {
	const sensor = `scene:
  sensors: !!python/tuple
  - {name: feet, fields: [found]}
  - name: terrain_scan
    frame: {type: body, name: base_link, entity: robot}
    pattern: {size: [0.27, 0.1], resolution: 0.1, direction: [0.0, 0.0, -1.0]}
    ray_alignment: yaw
    max_distance: 5.0
`
	const term = `      height_scan:
        func: !!python/name:mjlab.envs.mdp.observations.height_scan ''
        params: {sensor_name: terrain_scan}
        scale: 0.2
    history_length: null
    nan_policy`
	env := sample(t, "mjlab/env.yaml", "scene:\n", sensor, "    history_length: null\n    nan_policy", term)
	run := mjlabRun(27, "observation_names", "spin,command,beat,joint_pos,actions,height_scan")
	scan := lastTerm(run.with("params/env.yaml", env).must(t, Options{}))
	same(t, "scan", []any{scan.Grid, scan.Scale[7]},
		[]any{policy.Grid{X: f32{-0.135, -0.035, 0.065, 0.165}, Y: f32{-0.05, 0.05}}, 0.2})

	r := run.with("params/env.yaml", strings.Replace(env, "type: body", "type: site", 1)).must(t, Options{})
	r.warned(t, "cannot measure", "on a site")
}

func TestIMUTerms(t *testing.T) {
	run := func(rotation string) files {
		return envRun(t, ":base_ang_vel", ":imu_ang_vel",
			"  height_scanner:\n", "  imu: {prim_path: /Robot/base, offset: {rot: "+rotation+"}}\n  height_scanner:\n")
	}
	o := Options{Joints: simulatorOrder}
	r := run("[1.0, 0.0, 0.0, 0.0]").must(t, o)
	same(t, "spec", r.Policy.Spec().Observations, envRun(t).must(t, o).Policy.Spec().Observations)
	_, err := run("[0.0, 1.0, 0.0, 0.0]").try(t, o)
	refused(t, err, "turned against the base")

	r = envRun(t, ":base_ang_vel", ":imu_projected_gravity").must(t, o)
	same(t, "gravity", r.Policy.Spec().Observations[0].Terms[0].Kind, policy.Gravity)
	r.warned(t, "how the IMU")
}

func TestHistoryWrapper(t *testing.T) {
	const group = "  proprio:\n    angles: {func: 'mdp:base_rpy'}\n  critic:\n"
	run := envRun(t, "  critic:\n", group).with("params/agent.yaml",
		"num_steps_per_env: 24\npolicy: {history_length: 3}\n")
	o := Options{Joints: simulatorOrder}
	same(t, "a model without the history", len(run.must(t, o).Policy.Spec().Observations), 1)
	s := run.with("exported/policy.onnx", onnx(33, 4)).must(t, o).Policy.Spec()
	same(t, "history", s.Observations[1], policy.Observation{
		Name: "proprio", Terms: []policy.Term{{Kind: policy.EulerAngles}},
		History: policy.History{Frames: 3, FillFirst: true},
	})
}
