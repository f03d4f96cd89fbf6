package importer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
)

// formatSample is a training run, and the file in it that is of the format.
type formatSample struct {
	run     files
	file    string
	options Options
}

func formatSamples(t *testing.T) map[format]formatSample {
	wired := Options{Robot: biped}
	return map[format]formatSample{
		unitreeDeploy:    {deployRun(t), "params/deploy.yaml", wired},
		isaacDescriptors: {descriptorsRun(t), "io_descriptors/IO_descriptors.yaml", Options{}},
		isaacEnv:         {envRun(t), "params/env.yaml", Options{Joints: simulatorOrder}},
		mjlabEnv:         {mjlabEnvRun(t), "params/env.yaml", Options{}},
		rlSarConfig:      {rlSarRun(t), "config.yaml", Options{}},
		rlSarBase:        {rlSarRun(t), "../base.yaml", Options{}},
		agentConfig:      {deployRun(t).with("params/agent.yaml", "clip_actions: 5.0"), "params/agent.yaml", wired},
		gymDeploy:        {gymRun(t, 24), "walker.yaml", wired},
		isaacDirect:      {directRun(t, 24), "params/env.yaml", Options{Joints: simulatorOrder}},
		ros2Control:      {ros2ControlRun(t), "config.yaml", Options{}},
		rosParameterFile: {ros2ControlRun(t), "../robot_control.yaml", Options{}},
		newtonConfig:     {newtonRun(t, "mjw_walker.onnx"), "walker.yaml", Options{}},
		mjswanConfig:     {mjswanRun(t), "walker.json", Options{}},
		pupperJSON:       {pupperRun(t, 40), "walker.json", Options{}},
		mjlabMetadata:    {mjlabRun(7), "2026.onnx", Options{RateHz: 50}},
	}
}

// recognisedBy lists every row that takes the file for its own.
func recognisedBy(path string) []format {
	var knows func(row importer) bool
	if filepath.Ext(path) == ".onnx" {
		d := &draft{networks: []*network{must.Get(openNetwork(path, ""))}}
		knows = func(row importer) bool { return row.knowsModel(d.metadata()) }
	} else {
		root := must.Get(parseDocument(path)).Node
		knows = func(row importer) bool { return row.knowsFile(root, "renamed") }
	}
	return each(where(importers(), knows), func(row importer) format { return row.format })
}

func TestEveryImporter(t *testing.T) {
	samples := formatSamples(t)
	same(t, "number of samples", len(samples), len(importers()))
	for _, row := range importers() {
		t.Run(string(row.format), func(t *testing.T) {
			s, ok := samples[row.format]
			if !ok {
				t.Fatal("add a sample to formatSamples")
			}
			same(t, "recognised by", recognisedBy(filepath.Join(s.run.save(t), s.file)), []format{row.format})
			r, err := s.run.try(t, s.options)
			name := filepath.Base(s.file)
			switch {
			case row.read == nil && !row.companion:
				refused(t, err, name+" "+row.advice)
			case err != nil:
				t.Fatal(err)
			case row.companion:
				says(t, r.yaml(t), name)
			case !strings.HasSuffix(r.Source, name):
				t.Errorf("the policy came from %s, not from %s", r.Source, name)
			}
		})
	}
}
