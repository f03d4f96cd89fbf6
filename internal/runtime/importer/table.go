package importer

import (
	"path"
	"slices"

	"github.com/trotrt/trot/internal/yamlfile"
)

// format names a row of the table, in the words that messages use.
type format string

const (
	unitreeDeploy    format = "Unitree's deploy.yaml"
	isaacDescriptors format = "Isaac Lab's IO descriptors"
	isaacEnv         format = "Isaac Lab's env.yaml"
	rlSarConfig      format = "rl_sar's config.yaml"
	rlSarBase        format = "rl_sar's base.yaml"
	agentConfig      format = "a trainer's agent.yaml"
	mjlabEnv         format = "mjlab's env.yaml"
	mjlabMetadata    format = "mjlab's ONNX metadata"
	gymDeploy        format = "unitree_rl_gym's deploy config"
	isaacDirect      format = "the env.yaml of Isaac Lab's direct workflow"
	ros2Control      format = "quadruped_ros2_control's config.yaml"
	rosParameterFile format = "a ROS 2 parameter file"
	newtonConfig     format = "Newton's sample YAML"
	mjswanConfig     format = "mjswan's JSON"
	pupperJSON       format = "Pupper's RTNeural JSON"
)

// importer says how a format is recognised and how it is read.
type importer struct {
	format format
	// A row has one of these two. They go by content, since people rename files; name is the stem in lower case.
	inFile  func(root *yamlfile.Node, name string) bool
	inModel func(m *metadata) bool
	// read fills in the draft, from a format that describes a whole policy. doc is nil for a model's metadata.
	read func(d *draft, doc *document) error
	// unclamped says that the frameworks behind the format train with targets past the joints' ranges.
	// Where that is not known it is false, and the targets are clamped.
	unclamped bool
	// inJSON marks a format that is JSON. No other row looks at such a file, of which a run has many.
	inJSON bool
	// apart marks a deploy program's config, which may lie anywhere in a repository, and not with its model.
	apart bool
	// companion marks a file that another row's read draws on.
	companion bool
	// usualName is a pattern for the stem of a file that must parse, even when nobody named it.
	usualName string
	// advice follows the file's name when it is there and nothing can be imported.
	advice string
}

// importers is the table. A file belongs to the first row that recognises it, and a run is read by the first row
// that can read one of its files, so the most complete formats come first. A model's metadata is the last resort.
func importers() []importer {
	return []importer{
		{
			format: unitreeDeploy, inFile: isUnitreeDeploy, read: (*draft).readDeploy, unclamped: true,
			usualName: "deploy",
		},
		{
			format: isaacDescriptors, inFile: isDescriptors, read: (*draft).readDescriptors, unclamped: true,
			usualName: "*descriptors",
		},
		{format: mjlabEnv, inFile: isMjlabEnv, companion: true, usualName: "env"},
		{format: isaacEnv, inFile: isIsaacEnv, read: (*draft).readEnv, unclamped: true, usualName: "env"},
		{format: isaacDirect, inFile: isDirectEnv, read: (*draft).readDirect, unclamped: true, usualName: "env"},
		{format: rlSarConfig, inFile: isRLSarConfig, read: (*draft).readRLSar, unclamped: true, usualName: "config"},
		{
			format: rlSarBase, inFile: isRLSarBase, companion: true, usualName: "base",
			advice: "is rl_sar's file for a robot; give the folder of one of its policies, which holds config.yaml",
		},
		{
			format: ros2Control, inFile: isROS2Control, read: (*draft).readROS2Control, unclamped: true, apart: true,
			usualName: "config",
		},
		{format: gymDeploy, inFile: isGymDeploy, read: (*draft).readGym, unclamped: true, apart: true},
		{format: newtonConfig, inFile: isNewton, read: (*draft).readNewton, unclamped: true, apart: true},
		{format: mjswanConfig, inFile: isMjswan, read: (*draft).readMjswan, unclamped: true, apart: true, inJSON: true},
		{format: pupperJSON, inFile: isRTNeural, read: (*draft).readPupper, apart: true, inJSON: true},
		{
			format: rosParameterFile, inFile: isROSParameters, companion: true, usualName: "robot_control",
			advice: "has a controller's parameters; give the policy's own config.yaml or JSON too",
		},
		{format: agentConfig, inFile: isAgentConfig, companion: true, usualName: "agent"},
		{format: mjlabMetadata, inModel: isMjlabMetadata, read: (*draft).readMetadata, unclamped: true},
	}
}

// firstImporter is the first row that fits. If none does, it is an empty row, which reads nothing.
func firstImporter(fits func(importer) bool) importer {
	for _, row := range importers() {
		if fits(row) {
			return row
		}
	}
	return importer{}
}

func (row importer) knowsFile(root *yamlfile.Node, name string) bool {
	return row.inFile != nil && row.inFile(root, name)
}

func (row importer) knowsModel(m *metadata) bool { return row.inModel != nil && row.inModel(m) }

// rank is the row's place in the table.
func (row importer) rank() int {
	return slices.IndexFunc(importers(), func(other importer) bool { return other.format == row.format })
}

func isUsualName(name string) bool {
	return slices.ContainsFunc(importers(), func(row importer) bool {
		matches, _ := path.Match(row.usualName, name)
		return matches && row.usualName != ""
	})
}

func isUnitreeDeploy(root *yamlfile.Node, _ string) bool {
	return has(root, "joint_ids_map") || has(root, "step_dt") && has(root, "observations")
}

func isDescriptors(root *yamlfile.Node, _ string) bool { return has(root, "articulations") }

func isMjlabEnv(root *yamlfile.Node, _ string) bool { return has(root, "scene", "entities") }

func isIsaacEnv(root *yamlfile.Node, name string) bool {
	isEnv := has(root, "sim") && (has(root, "scene") || has(root, "decimation"))
	return isEnv && !isMjlabEnv(root, name) && !isDirectEnv(root, name)
}

// rlSarHas looks under the one key that holds all of an rl_sar file.
func rlSarHas(root *yamlfile.Node, key string) bool {
	return root.IsMap() && len(root.Entries()) == 1 && has(root.Entries()[0], key)
}

func isRLSarConfig(root *yamlfile.Node, _ string) bool {
	return rlSarHas(root, "observations") || rlSarHas(root, "model_name") && rlSarHas(root, "rl_kp")
}

func isRLSarBase(root *yamlfile.Node, name string) bool {
	return (rlSarHas(root, "decimation") || rlSarHas(root, "num_of_dofs")) && !isRLSarConfig(root, name)
}

func isAgentConfig(root *yamlfile.Node, name string) bool {
	return root.IsMap() && (name == "agent" || has(root, "clip_actions") || has(root, "num_steps_per_env"))
}

func isMjlabMetadata(m *metadata) bool {
	return m.list("observation_names") != nil && m.list("joint_names") != nil
}
