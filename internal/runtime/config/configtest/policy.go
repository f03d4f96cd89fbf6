package configtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
)

// HoldingPolicy writes a policy that keeps a robot in its stand pose, with its stand gains, and returns its folder.
// It leaves wheels out.
func HoldingPolicy(t testing.TB, robot *config.Robot) string {
	t.Helper()
	var names, pose []string
	for _, j := range robot.Joints {
		if !j.Unbounded {
			names = append(names, j.Name)
			pose = append(pose, fmt.Sprint(j.Stand))
		}
	}
	g := onnxtest.New()
	g.Output("actions", g.Op("Mul", g.Input("obs", 1, len(names)), g.Scalar(0)))
	dir := filepath.Dir(g.Write(t))
	text := fmt.Sprintf(`format: 1
rate_hz: 50
joints: [%s]
default_pose: [%s]
gains: {kp: %g, kd: %g}
observations: {obs: {terms: [{term: joint_position}]}}
networks: [{name: actor, file: policy.onnx, inputs: {obs: obs}}]
action: {from: actor.actions, scale: 0.25}
`, strings.Join(names, ", "), strings.Join(pose, ", "), robot.Joints[0].StandKp, robot.Joints[0].StandKd)
	if err := os.WriteFile(filepath.Join(dir, "policy.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}
