package importer

import (
	"strings"

	"github.com/trotrt/trot/internal/yamlfile"
)

// checkIMU refuses a term that reads an IMU whose axes are not the base's. env is nil if the run has none.
func (d *draft) checkIMU(env *document, function string, params *yamlfile.Node) {
	name := "imu"
	if params != nil && has(params, "asset_cfg", "name") {
		name = params.Get("asset_cfg", "name").Text()
	}
	if env == nil || !has(env.Node, "scene", name) {
		d.doubtf("no file says how the IMU of %s is mounted; taking its axes to be the base's", function)
		return
	}
	sensor := env.Get("scene", name)
	if isTurned(sensor) {
		sensor.Get("offset", "rot").Fail(
			"this IMU is turned against the base, and Trot's terms are in the base's frame\n" +
				"  put that rotation into the model, or write policy.yaml (docs/policies.md)")
	}
	if body := carrier(sensor); !baseName.MatchString(body) {
		d.doubtf("%s reads an IMU on %s; taking that body's axes to be the base's", function, body)
	}
}

func readsIMU(function string) bool { return strings.HasPrefix(function, "imu_") }
