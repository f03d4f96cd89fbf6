package perception

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/safetext"
)

// Floor is the loop.Operator that gives a run the scans of a flat floor, on which the lowest foot stands.
// While every foot is in the air, it takes the base to be lower than it is.
type Floor struct {
	inputs []Input
	gauge  *stance.Gauge

	height float32 // of the base
	at     time.Duration
	known  bool
}

// NewFloor refuses a run that has no scan, or a robot that has no feet. The robot must not change afterwards.
func NewFloor(inputs []Input, robot *hal.Description) (*Floor, error) {
	if !slices.ContainsFunc(inputs, Input.IsScan) {
		return nil, errors.New("a flat floor stands in for a `height_scan` term, and no policy of this run has one\n" +
			"  a scan that is an `external` term has no known offset; import the policy again (docs/perception.md)")
	}
	if len(robot.Feet) == 0 {
		return nil, safetext.Errorf("a flat floor is found by the legs, and robot %s has none described\n"+
			"  give robot.yaml a URDF with the legs and the feet", robot.Name)
	}
	return &Floor{inputs: inputs, gauge: stance.NewGauge(robot)}, nil
}

// Poll fills in the scans. Without a usable state, the last height grows old.
func (f *Floor) Poll(in *control.Input) {
	if in.Link == control.LinkOK {
		if height := f.gauge.Height(&in.State); !math.IsNaN(height) {
			f.height = float32(height)
			f.at = in.Time
			f.known = true
		}
	}
	for i, input := range f.inputs {
		if !input.IsScan() || !f.known {
			continue
		}
		scan := &in.External[i]
		scan.Age = in.Time - f.at
		for k := range scan.Values {
			scan.Values[k] = f.height - input.Grid.Height
		}
	}
}
