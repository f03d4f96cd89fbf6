package diagnose

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
)

func TestTwinOfABareURDFNamesIt(t *testing.T) {
	urdf := must.Get(os.ReadFile("../../config/builtin/robots/demo/demo.urdf"))
	for _, name := range []string{"rex.urdf", "rex.XML", "rex.urdf.xacro"} {
		dir := t.TempDir()
		must.Get(0, os.WriteFile(filepath.Join(dir, name), urdf, 0o600))
		robot := must.Get(config.LoadRobot(filepath.Join(dir, name)))
		var twin strings.Builder
		err := WriteTwin(&twin, dir, robot, &flaw.Set{Payload: 1})
		if err != nil || !strings.Contains(twin.String(), name) {
			t.Errorf("%s: %v\n%s", name, err, twin.String())
		}
	}
}
