package importer

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/golden"
)

// fileCopy takes a source file to a slash-separated path inside the policy's folder.
type fileCopy struct {
	from, to  string
	converted []byte // is written in place of the source's own bytes, if set
}

// planCopies lists the models, their external data and their golden files.
func (d *draft) planCopies() {
	var unfit []string
	for i, n := range d.networks {
		spec := &d.spec.Networks[i]
		dir := filepath.Dir(n.path)
		names := n.model.Files()
		goldenName, others := d.findGolden(n)
		unfit = append(unfit, others...)
		if goldenName != "" {
			names = append(slices.Clip(names), goldenName)
			spec.Golden = goldenName
		}

		// Two models may both be called policy.onnx. The second then gets a folder of its own.
		sub := ""
		if slices.ContainsFunc(names, func(name string) bool { return d.nameTaken(name, dir) }) {
			sub = spec.Name
		}
		spec.File = path.Join(sub, names[0])
		if n.converted != nil {
			d.copies = append(d.copies, fileCopy{n.path, spec.File, n.converted.onnx})
		}
		for _, name := range names {
			to := path.Join(sub, name)
			if !slices.ContainsFunc(d.copies, func(c fileCopy) bool { return c.to == to }) {
				d.copies = append(d.copies, fileCopy{from: filepath.Join(dir, filepath.FromSlash(name)), to: to})
			}
		}
		d.from[fileKey(spec)] = d.origin(n)
		if d.Float16 {
			d.from[fileKey(spec)] = cmp.Or(d.origin(n), "from "+d.shortPath(n.path)) + "; weights rounded to float16"
		}
		if spec.Golden != "" {
			spec.Golden = path.Join(sub, spec.Golden)
		}
	}
	for _, file := range slices.Compact(unfit) {
		if !slices.ContainsFunc(d.copies, func(c fileCopy) bool { return sameFile(c.from, file) }) {
			d.warnf("left out %s, which does not hold the model's inputs and outputs", file)
		}
	}
}

// findGolden names the golden file beside a model that fits it, if any. unfit are the paths of those that do not.
func (d *draft) findGolden(n *network) (name string, unfit []string) {
	for _, name := range []string{stem(n.path) + ".golden.npz", "golden.npz"} {
		file := filepath.Join(filepath.Dir(n.path), name)
		if _, err := os.Stat(file); err != nil {
			continue
		}
		report, err := golden.Compare(n.model, file)
		if err == nil && !slices.ContainsFunc(report.Absent, d.isAction) {
			return name, unfit
		}
		unfit = append(unfit, file)
	}
	return "", unfit
}

// nameTaken reports whether the policy's folder gets a file of this name that is not the one in dir.
func (d *draft) nameTaken(name, dir string) bool {
	return name == config.PolicyFile || slices.ContainsFunc(d.copies, func(c fileCopy) bool {
		return c.to == name && !sameFile(c.from, filepath.Join(dir, name))
	})
}

func fileKey(n *policy.Network) string { return n.Name + ".file" }

func (d *draft) isAction(output string) bool {
	from, _, _ := strings.Cut(string(d.spec.Action.From), "[")
	return from == "actor."+output
}
