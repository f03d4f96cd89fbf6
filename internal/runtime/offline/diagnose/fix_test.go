package diagnose

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/yamlfile"
)

// applyLine sets each key of a fix's line in a robot.yaml, as its user would.
func applyLine(file []byte, path []string, n *yamlfile.Node) []byte {
	if !n.IsMap() {
		values := []string{flow(n)}
		if n.IsList() {
			values = n.Texts()
		}
		return must.Get(yamlfile.Set("robot.yaml", file, path, values...))
	}
	for _, entry := range n.Entries() {
		file = applyLine(file, append(slices.Clone(path), entry.Key()), entry)
	}
	return file
}

// The emulated motors and IMU are wired as the example says, and the run's robot.yaml has one mistake.
func TestTheFixRestoresTheTrueWiring(t *testing.T) {
	truth := configtest.Example(t, "mit-can")
	for name, edits := range map[string][]string{
		"zero":      {"id: 2, direction: -1, zero_rad: 0.47", "id: 2, direction: -1, zero_rad: 0.2"},
		"direction": {"id: 4, direction: 1, zero_rad: 0.33", "id: 4, direction: -1, zero_rad: 0.33"},
		"mounting":  {"[0, 0, 180]", "[0, 0, 90]"},
		"ids": {
			"FR_calf_joint:  {bus: front, id: 3, direction: -1, zero_rad: 0.81}",
			"FR_calf_joint:  {bus: rear, id: 3, direction: -1, zero_rad: 0.56}",
			"RR_calf_joint:  {bus: rear, id: 3, direction: -1, zero_rad: 0.56}",
			"RR_calf_joint:  {bus: front, id: 3, direction: -1, zero_rad: 0.81}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			mistaken, path := configtest.Example(t, "mit-can", edits...), filepath.Join(t.TempDir(), "run.mcap")
			recordRun(t, path, session.Plan{
				Robot: mistaken, Policies: []*policy.Policy{must.Get(config.DemoPolicy())},
				Connect:  session.Emulated(sim.Options{}, truth),
				Duration: 2 * time.Second, Command: [3]float32{0.3, 0.2, 0},
			})
			log := must.Get(record.Open(path))
			defer log.Close()
			r := must.Get(Run(log, Options{Hardware: &mistaken.Hardware}))
			if len(r.Causes) != 1 {
				t.Fatal(summary(r))
			}
			file := must.Get(os.ReadFile(mistaken.Source))
			for _, line := range r.Causes[0].RobotYAML {
				file = applyLine(file, nil, must.Get(yamlfile.Parse("fix", []byte(line))))
			}
			mended := configtest.Robot(t, string(file)).Hardware
			for i, want := range truth.Hardware.Motors {
				got := mended.Motors[i]
				placed := got.Bus == want.Bus && got.ID == want.ID && got.Reversed == want.Reversed
				if !placed || math.Abs(float64(got.Zero-want.Zero)) > 0.05 {
					t.Errorf("after %q, motor %d is %+v, want %+v", r.Causes[0].RobotYAML, i, got, want)
				}
			}
			if off := turnBetween(geom.Q(mended.Mounting), geom.Q(truth.Hardware.Mounting)).Norm(); off > 0.05 {
				t.Errorf("after %q, the IMU is off by %.2f rad", r.Causes[0].RobotYAML, off)
			}
		})
	}
}
