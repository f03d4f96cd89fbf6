package importer

import (
	"errors"
	"fmt"
	"os"
	"testing/fstest"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/torchscript"
	"github.com/trotrt/trot/internal/torchscript/archive"
	"github.com/trotrt/trot/model"
)

// conversion is an ONNX file that the import has made from a source in another format.
type conversion struct {
	onnx   []byte
	script *torchscript.Module // if that was TorchScript
	notes  []string
}

// openModel goes by the file's content, whatever its name.
func openModel(path, action string) (*network, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	script, err := torchscript.Read(f, info.Size())
	if errors.Is(err, archive.ErrOther) {
		return openNetwork(path, action)
	}
	if err != nil {
		return nil, safetext.Errorf("%s: %w", path, err)
	}
	return convertScript(path, script, torchscript.Options{})
}

func convertScript(path string, script *torchscript.Module, o torchscript.Options) (*network, error) {
	converted, err := script.Convert(o)
	if err != nil {
		return nil, safetext.Errorf("%s: %w", path, err)
	}
	return convertedNetwork(path, &conversion{converted.ONNX, script, converted.Notes})
}

func convertedNetwork(source string, c *conversion) (*network, error) {
	name := stem(source) + ".onnx"
	m, err := model.LoadFS(fstest.MapFS{name: {Data: c.onnx}}, name)
	if err != nil {
		return nil, safetext.Errorf("%s, converted to %w", source, err)
	}
	n := newNetwork(source, m)
	n.converted = c
	return n, nil
}

// openConverted takes an ONNX file that was made from source as the policy's one network.
func (d *draft) openConverted(source string, onnx []byte) error {
	n, err := convertedNetwork(source, &conversion{onnx: onnx})
	if err == nil {
		d.networks = []*network{n}
	}
	return err
}

// fitScripts converts TorchScript again for an observation of the config's width. The file holds no width, and code
// that slices or reshapes first takes many. A network that does not take this one stays as it is, to be reported.
func (d *draft) fitScripts(width int) {
	for i, n := range d.networks {
		o := torchscript.Options{Width: width}
		if i < len(d.networks)-1 {
			o.Output = "latent"
		}
		if n.converted != nil && n.converted.script != nil && (n.width() != width || o.Output != "") {
			if fitted, err := convertScript(n.path, n.converted.script, o); err == nil {
				d.networks[i] = fitted
			}
		}
		width += d.networks[i].outputs[0].Len() // a body takes the latent too
	}
}

func (d *draft) observedWidth() (width int) {
	for _, o := range d.spec.Observations {
		for i := range o.Terms {
			t := &o.Terms[i]
			width += framesOf(&o, t) * len(d.spec.Elements(t))
		}
	}
	return width
}

// framesOf is how many frames of a term its observation holds.
func framesOf(o *policy.Observation, t *policy.Term) int {
	return max(1, t.Frames, o.History.Frames, len(o.History.Ages))
}

// origin says where a network came from, unless it is simply the one ONNX file.
func (d *draft) origin(n *network) string {
	switch {
	case n.converted != nil:
		text := "converted from " + d.shortPath(n.path)
		for _, note := range n.converted.notes {
			text += "; " + note
		}
		return text
	case len(d.passedOver) > 0:
		return fmt.Sprintf("from %s, not %s", d.shortPath(n.path), d.shortList(d.passedOver))
	}
	return ""
}
