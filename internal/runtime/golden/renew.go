package golden

import (
	"io"
	"slices"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/model"
)

// Renew replaces the outputs in the file at path with those that m gives. Its other arrays of numbers stay,
// as float32, since they may be the cases of another network.
func Renew(m *model.Model, path string) error {
	arrays, err := renewed(m, path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, true, func(w io.Writer) error { return npz.Write(w, arrays...) })
}

func renewed(m *model.Model, path string) (arrays []npz.Array, err error) {
	f, err := npz.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	outputs, err := infer(m, f, path)
	if err != nil {
		return nil, err
	}
	for _, name := range f.Names() {
		if i := slices.IndexFunc(outputs, func(a npz.Array) bool { return a.Name == name }); i >= 0 {
			arrays = append(arrays, outputs[i])
		} else if a, err := f.Read(name); err == nil { // what cannot be read, such as text, is no network's
			arrays = append(arrays, a)
		}
	}
	return arrays, nil
}
