package config

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/yamlfile"
)

// The JSON is the same policy as a log stores it, so this pins both forms.
func TestPolicyFormat1(t *testing.T) {
	root, err := yamlfile.Load("testdata/policy-format-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := BuildPolicy(root, "unnamed", onnxtest.Recurrent(37, 4, 4).FS("actor.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	var want policy.Spec
	stored, err := os.ReadFile("testdata/policy-format-1.json")
	if err == nil {
		err = json.Unmarshal(stored, &want)
	}
	if got := p.Spec(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\ngot  %+v\nwant %+v", err, got, want)
	}
}
