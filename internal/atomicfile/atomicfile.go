// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write creates path from what fill writes. Unless replace is set, a file that
// is already there is kept, and the error matches fs.ErrExist.
func Write(path string, replace bool, fill func(io.Writer) error) error {
	if err := Check(path, replace); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8])
	var f *os.File
	discard, err := Begin(temp, func() (err error) {
		f, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer discard()

	w := bufio.NewWriter(f)
	if err := fill(w); err != nil {
		f.Close()
		return err
	}
	if err := errors.Join(w.Flush(), f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := Check(path, replace); err != nil {
		return err
	}
	// A file that is replaced keeps its permissions.
	if old, err := os.Stat(path); err == nil {
		_ = os.Chmod(temp, old.Mode().Perm()) // some file systems have no modes
	}
	return Step(func() error { return os.Rename(temp, path) })
}

// Check reports the refusal that Write would give, so that long work can fail early.
func Check(path string, replace bool) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not an ordinary file; choose another name", path)
	case !replace:
		return fmt.Errorf("%s: %w; choose another name, or pass --force to replace it", path, fs.ErrExist)
	}
	return nil
}
