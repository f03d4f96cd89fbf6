package importer

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/golden"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/model"
)

// noticeableChange, in rad, is ten times the most that rounding was seen to do to public policies.
const noticeableChange = 0.01

// roundWeights rounds the models of the folder that is being built, whose policy is exact, and loads it again.
func (d *draft) roundWeights(dir string, exact *policy.Policy) (*policy.Policy, error) {
	if err := checkGoldenFiles(dir, exact); err != nil {
		return nil, err
	}
	for _, n := range exact.Spec().Networks {
		if err := d.roundModel(dir, n.File); err != nil {
			return nil, err
		}
	}
	rounded, err := config.LoadPolicy(dir)
	if err != nil {
		return nil, d.explain(dir, err)
	}
	d.rounding, err = compareTargets(exact, rounded)
	if err != nil {
		return nil, err
	}
	if d.rounding.Angle > noticeableChange {
		d.warnf("--float16 changes a joint target by %.2g rad, which a robot may notice; "+
			"try the policy in the simulator, or import it without --float16", d.rounding.Angle)
	}
	for i, n := range rounded.Spec().Networks {
		if n.Golden == "" {
			continue
		}
		if err := golden.Renew(rounded.Model(i), filepath.Join(dir, n.Golden)); err != nil {
			return nil, err
		}
		d.rounding.Golden = append(d.rounding.Golden, n.Golden)
	}
	d.rounding.Golden = slices.Compact(d.rounding.Golden)
	return rounded, nil
}

// checkGoldenFiles comes first, since new outputs would hide that a model never gave the old ones.
func checkGoldenFiles(dir string, exact *policy.Policy) error {
	for i, n := range exact.Spec().Networks {
		if n.Golden == "" {
			continue
		}
		report, err := golden.CompareFS(exact.Model(i), os.DirFS(dir), n.Golden)
		if err == nil {
			err = report.Err()
		}
		if err != nil {
			return safetext.Errorf("%s, before any rounding: %w\n"+
				"  export the model and %s together, or remove that file", n.File, err, n.Golden)
		}
	}
	return nil
}

func (d *draft) roundModel(dir, file string) error {
	path := filepath.Join(dir, file)
	files, warnings, err := model.RoundWeights(path)
	if err != nil {
		return err
	}
	for _, w := range warnings {
		d.warnf("%s: %s", file, w)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err := atomicfile.Write(filepath.Join(filepath.Dir(path), name), true, func(w io.Writer) error {
			_, err := w.Write(files[name])
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
