package importer

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/model"
)

// script is a file that PyTorch wrote. All take 45 values but himloco, adaptation_module and body.
func script(t testing.TB, name string) string {
	return sample(t, filepath.Join("..", "..", "..", "torchscript", "testdata", name))
}

func plainScript(t testing.TB) string { return script(t, "legged_gym.freeze.pt") }

func checkpoint(t testing.TB) string { return script(t, "checkpoint.pth") }

var robotLab = Options{Preset: "robot-lab"}

func TestTorchScriptBecomesONNX(t *testing.T) {
	run := files{"exported/policy.pt": script(t, "isaac_lab_gru.script.pt"), "model_100.pt": checkpoint(t)}
	r := run.must(t, robotLab)
	same(t, "files", names(contents(t, r.Dir)), []string{"./", "policy.onnx", "policy.yaml"})
	same(t, "state", r.Policy.Spec().Networks[0].State, map[string]string{"h_in": "h_out"})
	says(t, r.yaml(t), "file: policy.onnx # converted from exported/policy.pt")
	says(t, r.Summary(), "policy.onnx, converted from exported/policy.pt")
	if _, _, ok := r.Policy.Model(0).Normalizer(0); !ok {
		t.Error("the normaliser is no longer to be seen")
	}
}

func TestTorchScriptIsKnownByContent(t *testing.T) {
	for _, name := range []string{"walk.PT", "walk.jit", "walk.bin", "walk.onnx"} {
		r := files{name: plainScript(t)}.must(t, Options{Preset: "robot-lab", Sources: []string{name}})
		same(t, name, r.Policy.Spec().Networks[0].File, "walk.onnx")
	}
}

func TestTheConfigGivesAnOpenWidth(t *testing.T) {
	for preset, width := range map[string]int{"robot-lab": 45, "legged-gym": 48, "himloco": 270} {
		r := files{"a.pt": script(t, "ends.trace.pt")}.must(t, Options{Preset: preset})
		same(t, preset, r.Policy.Model(0).Inputs()[0].Shape, []int{1, width})
	}
	_, err := files{"a.pt": plainScript(t)}.try(t, Options{Preset: "legged-gym"})
	refused(t, err, "does not fit the model", "48", "takes 45")
}

func TestWalkTheseWaysFromItsRun(t *testing.T) {
	adaptation, body := script(t, "chain/adaptation_module.script.pt"), script(t, "chain/body.script.pt")
	r := files{
		"train/1/checkpoints/adaptation_module_latest.jit": adaptation, "train/1/checkpoints/body_latest.jit": body,
		"train/1/checkpoints/body_000400.jit": body, "train/1/checkpoints/ac_weights_last.pt": checkpoint(t),
		"actuator_nets/go1.pt": plainScript(t),
	}.must(t, Options{Preset: "walk-these-ways"})
	nets := r.Policy.Spec().Networks
	same(t, "wiring", []any{nets[0].File, nets[1].File, nets[1].Inputs["obs"]},
		[]any{"adaptation_module_latest.onnx", "body_latest.onnx", []string{"obs", "adaptation.latent"}})
	r.warned(t, "body_latest.jit, not ", "body_000400.jit")
}

func TestWhichModelIsTaken(t *testing.T) {
	pt, other := plainScript(t), onnx(45, 12)
	for origin, run := range map[string]files{
		"from policy.onnx, not policy.pt":                {"policy.onnx": other, "policy.pt": pt},
		"from b.onnx, not exported/policy.pt":            {"b.onnx": other, "exported/policy.pt": pt},
		"from a/b/c.onnx, not a/b/policy.pt":             {"a/b/c.onnx": other, "a/b/policy.pt": pt},
		"converted from near.pt":                         {"near.pt": pt, "far/policy.onnx": other},
		"converted from a/exported/policies/policy_1.pt": {"a/exported/policies/policy_1.pt": pt, "b/motor.pt": pt},
		"converted from a/b/c/d/motion.pt": {
			"a/b/c/d/motion.pt": pt, "model_5.pt": checkpoint(t), ".venv/x.onnx": other, "a/._motion.pt": "",
			"out/policy.onnx": other, "out/policy.yaml": files{"a.onnx": other}.must(t, robotLab).yaml(t),
		},
	} {
		says(t, run.must(t, robotLab).Summary(), origin)
	}
	files{"policy.pt": pt, "motor.pt": pt}.must(t, robotLab).warned(t, "taking policy.pt, not motor.pt")
	_, err := files{"a/walk.pt": pt, "b/trot.pt": pt}.try(t, robotLab)
	refused(t, err, "found 2 models", "walk.pt", "trot.pt")
	_, err = files{"policy.pt": pt[:len(pt)/2], "motor.pt": pt}.try(t, robotLab)
	refused(t, err, "policy.pt", "truncated")
}

func TestManyCheckpointsHideNoModel(t *testing.T) {
	run, saved := files{"exported/policies/policy_1.pt": plainScript(t)}, checkpoint(t)
	for i := range maxSearchFiles + 1 {
		run[fmt.Sprintf("Jan01/model_%d.pt", i)], run[fmt.Sprintf("Jan01/%d.json", i)] = saved, "{}"
	}
	says(t, run.must(t, robotLab).Summary(), "converted from exported/policies/policy_1.pt")
}

func TestAConfigsPathPicksTheModel(t *testing.T) {
	found := []string{"r/pre_train/g1/motion.pt", "r/pre_train/go2/Motion.pt", "r/exported/policy.pt"}
	same(t, "choice", likeliest(found, false, "{ROOT}/deploy/pre_train/go2/motion.pt"), found[1:2])
}

func TestARunIsFoundBelowTheFolder(t *testing.T) {
	for _, config := range []string{"logs/1/params/deploy.yaml", "configs/deploy.yaml"} {
		run := files{config: sample(t, "deploy/deploy.yaml"), "logs/1/exported/policy.onnx": onnx(17, 4)}
		says(t, filepath.ToSlash(run.must(t, Options{Robot: biped}).Source), config)
	}
}

func TestOtherPyTorchFilesAreNamed(t *testing.T) {
	sound := script(t, "himloco.script.pt")
	var latin1, utf16 strings.Builder
	utf16.WriteString("\xff\xfe")
	for _, b := range []byte(sound) {
		latin1.WriteRune(rune(b))
		utf16.Write([]byte{b, 0})
	}
	flipped := []byte(sound)
	flipped[bytes.Index(flipped, []byte("_rebuild"))]++
	for _, c := range []struct{ file, phrase string }{
		{checkpoint(t), "training checkpoint"},
		{script(t, "checkpoint_before_1.6.pth"), "training checkpoint"},
		{sound[:100], "truncated"},
		{sound[:len(sound)-30], "truncated"},
		{sound[:len(sound)-1], "truncated"},
		{string([]rune(sound)), "converted as text"},
		{strings.ToValidUTF8(sound, ""), "converted as text"},
		{latin1.String(), "converted as text"},
		{utf16.String(), "converted as text"},
		{"\ufeff" + string([]rune(sound)), "converted as text"},
		{strings.ReplaceAll(sound, "\n", "\r\n"), "converted as text"},
		{strings.ReplaceAll(sound, "\n", "\r"), "as for text"},
		{string(flipped), "damaged"},
		{"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
	} {
		run := files{"exported/policy.pt": c.file}
		_, err := run.try(t, Options{Preset: "himloco"})
		refused(t, err, "policy.pt", c.phrase)
		_, err = run.try(t, Options{Preset: "himloco", Sources: []string{"exported/policy.pt"}})
		refused(t, err, "policy.pt", c.phrase)
		_, err = model.Load(filepath.Join(run.save(t), "exported", "policy.pt")) // as `trot check` does
		refused(t, err, "policy.pt", c.phrase)
	}
	_, err := model.Load(filepath.Join(files{"a.pt": sound}.save(t), "a.pt"))
	refused(t, err, "is TorchScript", "trot import")
}
