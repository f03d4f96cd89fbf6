// Package archive opens the zip file in which PyTorch saves TorchScript, and says what a file is if it is not one.
package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	// MaxBytes bounds a file, and what is unpacked from it. It is the engine's limit on weights, and a little more.
	MaxBytes   = 272 << 20
	maxEntries = 100_000
)

// ErrCheckpoint is the error for a file that torch.save wrote.
var ErrCheckpoint = errors.New("the file is a PyTorch training checkpoint, which has weights but no graph\n" +
	"  run the framework's play script, which exports the policy, or export it with torch.onnx.export")

// ErrOther is the error for a file that PyTorch did not write.
var ErrOther = errors.New("the file is not one that PyTorch saved")

// Archive is a TorchScript file.
type Archive struct {
	file    *io.SectionReader
	entries map[string]*zip.File // by their path below the one top folder
	code    []string
	left    uint64 // bytes that may still be unpacked
}

// Open reads the list of entries. Its error names the kind of any other file.
func Open(r io.ReaderAt, size int64) (*Archive, error) {
	a := &Archive{file: io.NewSectionReader(r, 0, size), entries: map[string]*zip.File{}, left: MaxBytes}
	z, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return nil, diagnose(a.file)
	}
	if len(z.File) > maxEntries {
		return nil, fmt.Errorf("the file has %d entries, over the limit of %d", len(z.File), maxEntries)
	}
	for _, f := range z.File {
		_, name, _ := strings.Cut(f.Name, "/")
		a.entries[name] = f
		if strings.HasPrefix(name, "code/") && path.Ext(name) == ".py" {
			a.code = append(a.code, name)
		}
	}
	hasCode := len(a.code) > 0
	switch {
	case a.Has("data.pkl") && hasCode && size > MaxBytes:
		return nil, fmt.Errorf("a file of %d MiB is over the size limit of %d MiB", size>>20, MaxBytes>>20)
	case a.Has("data.pkl") && hasCode:
		return a, nil
	case a.Has("data.pkl"):
		return nil, ErrCheckpoint
	case a.Has("model.json") && hasCode:
		return nil, errors.New("the file is TorchScript from before PyTorch 1.3; there, call torch.onnx.export")
	case a.Has("archive_format") || a.Has("models/model.json"):
		return nil, errors.New("the file is a torch.export program, not TorchScript; export it with torch.onnx.export")
	}
	return nil, ErrOther
}

// Has reports whether there is an entry of that name.
func (a *Archive) Has(name string) bool { return a.entries[name] != nil }

// Code lists the source files.
func (a *Archive) Code() []string { return a.code }

// Read unpacks an entry of at most limit bytes.
func (a *Archive) Read(name string, limit int) ([]byte, error) {
	f := a.entries[name]
	switch {
	case f == nil:
		return nil, fmt.Errorf("the file is damaged: it lacks its entry %.200q", name)
	case f.UncompressedSize64 > uint64(limit):
		return nil, fmt.Errorf("the entry %.200q is over its size limit of %d MiB", name, limit>>20)
	case f.UncompressedSize64 > a.left:
		return nil, fmt.Errorf("unpacked, the file is over the size limit of %d MiB", MaxBytes>>20)
	}
	a.left -= f.UncompressedSize64
	r, err := f.Open()
	if err != nil {
		return nil, diagnose(a.file)
	}
	defer r.Close()
	data, err := io.ReadAll(r) // zip stops at the size that the entry declares, and checks its sum
	if err != nil {
		return nil, diagnose(a.file)
	}
	return data, nil
}

// Verify unpacks every entry, to find damage that the list of entries does not show.
func (a *Archive) Verify() error {
	for name := range a.entries {
		if _, err := a.Read(name, MaxBytes); err != nil {
			return err
		}
	}
	return nil
}
