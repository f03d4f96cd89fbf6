package decode

import (
	"bytes"
	"errors"

	"github.com/trotrt/trot/internal/torchscript/archive"
)

const exportTorch = "export the network with torch.onnx.export, " +
	"or use the .onnx file in the training run's exported folder"

// lookalikes are files that get mistaken for a model. None of the marks can begin a ModelProto.
var lookalikes = []struct {
	at         int
	mark, what string
}{
	{0, "version https://git-lfs", "a Git LFS pointer, not the model itself; fetch it with `git lfs pull`"},
	{0, "/annex/objects/", "a git-annex pointer, not the model itself; fetch it with `git annex get`"},
	{0, "PK\x03\x04", "a zip archive, not ONNX; unpack it, or " + exportTorch},
	{0, "\x80\x02", "a pickle, such as a PyTorch checkpoint, not ONNX; " + exportTorch},
	{0, "\x80\x03", "a pickle, such as a training checkpoint, not ONNX; export the network to ONNX"},
	{0, "\x80\x04", "a pickle, such as a training checkpoint, not ONNX; export the network to ONNX"},
	{0, "\x80\x05", "a pickle, such as a training checkpoint, not ONNX; export the network to ONNX"},
	{0, "\x89HDF", "an HDF5 file, such as a Keras model, not ONNX; convert it with tf2onnx"},
	{0, "\x1f\x8b", "compressed with gzip; unpack it first"},
	{0, "<", "a web page or XML, not ONNX; download the raw file"},
	{0, "{", "JSON text, not a binary ONNX model"},
	{4, "TFL3", "a TensorFlow Lite model, not ONNX; convert it with tf2onnx"},
	{4, "ORTM", "in ONNX Runtime's own format; use the .onnx file that it was made from"},
	{4, "\x00\x00\x00\x00{", "a safetensors file, which has weights but no graph; " + exportTorch},
}

// otherFormat says what a file is, if it is known not to be ONNX.
func otherFormat(data []byte) error {
	if len(data) == 0 {
		return errors.New("the file is empty; copy or export it again")
	}
	const versionTag = 0x08 // every exporter writes ir_version first
	if data[0] == versionTag {
		return nil
	}
	if err := torchFormat(data); !errors.Is(err, archive.ErrOther) {
		return err
	}
	for _, l := range lookalikes {
		if len(data) > l.at && bytes.HasPrefix(data[l.at:], []byte(l.mark)) {
			return errors.New("the file is " + l.what)
		}
	}
	return nil
}

// torchFormat tells TorchScript from a checkpoint, and either from a damaged copy.
func torchFormat(data []byte) error {
	a, err := archive.Open(bytes.NewReader(data), int64(len(data)))
	if err == nil {
		err = a.Verify()
	}
	if err != nil {
		return err
	}
	return errors.New("the file is TorchScript, not ONNX; `trot import` converts it, and makes a policy folder")
}
