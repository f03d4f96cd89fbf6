package hil

import (
	"fmt"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

const standAndSit = `format: 1
start: passive
duration_s: 9
timeline:
  - {at_s: 0.3, do: stand}
  - {at_s: 4, do: walk}
  - {at_s: 5, do: sit}
expect:
  - {from_s: 0.3, within_s: 3.3, to_s: 4, mode: stand}
  - {from_s: 4, within_s: 0.04, to_s: 5, mode: policy}
  - {from_s: 5, within_s: 3.6, mode: passive, armed: false}
  - {fault: none, fell: false}
`

func TestEveryPresetStandsAndSits(t *testing.T) {
	for _, name := range config.RobotPresets() {
		t.Run(name, func(t *testing.T) {
			policy := configtest.HoldingPolicy(t, must.Get(config.LoadRobot(name)))
			text := fmt.Sprintf("%srobot: %s\npolicy: %q\n", standAndSit, name, policy)
			expectResult(t, (&Runner{Target: Sim}).Run(parse(t, text), 0), Passed)
		})
	}
}
