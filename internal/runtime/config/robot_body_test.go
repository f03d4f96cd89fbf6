package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRobotMustBeUpright(t *testing.T) {
	body, err := presetURDF(robotPresetDir + "/go2/go2.urdf.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	mountings := map[string]bool{"0 0 0": true, "0 0.2 1.5708": true, "-1.5708 0 0": false, "0 -1.5708 0": false}
	for rpy, upright := range mountings {
		mount := `<link name="cad"/><joint name="mount" type="fixed"><parent link="cad"/><child link="base"/>` +
			`<origin rpy="` + rpy + `"/></joint></robot>`
		path := filepath.Join(t.TempDir(), "dog.urdf")
		if err := os.WriteFile(path, []byte(strings.Replace(string(body), "</robot>", mount, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		const refusal = `on its side in the frame of link "cad"`
		_, err := LoadRobot(path)
		if (err == nil) != upright || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("rpy %s: %v", rpy, err)
		}
	}
}
