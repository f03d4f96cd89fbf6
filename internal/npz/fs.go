package npz

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
)

// OpenFS is Open from a file system whose files can be read at any offset, as those on disk and embedded ones can.
func OpenFS(fsys fs.FS, name string) (*File, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errIrregular(name)
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	at, ok := file.(io.ReaderAt)
	if !ok {
		file.Close()
		return nil, fmt.Errorf("%s is in a file system that cannot seek", name)
	}
	archive, err := zip.NewReader(at, info.Size())
	if err != nil {
		file.Close()
		return nil, errNotArchive(name)
	}
	f := newFile(name, archive)
	f.closer = file
	return f, nil
}

func errIrregular(path string) error {
	return fmt.Errorf("%s is not an ordinary file; expected a .npz archive", path)
}

func errNotArchive(path string) error {
	return fmt.Errorf("%s is not a .npz archive, or is cut short; write one with numpy.savez(path, NAME=array)", path)
}
