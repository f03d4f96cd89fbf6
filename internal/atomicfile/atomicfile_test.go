package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestNothingIsLost(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	for _, c := range []struct {
		text        string
		replace     bool
		fails, want error
		holds       string
	}{
		{"first", false, nil, nil, "first"},
		{"second", false, nil, fs.ErrExist, "first"},
		{"half", true, io.ErrUnexpectedEOF, io.ErrUnexpectedEOF, "first"},
		{"third", true, nil, nil, "third"},
	} {
		err := Write(path, c.replace, func(w io.Writer) error {
			_, err := io.WriteString(w, c.text)
			return errors.Join(err, c.fails)
		})
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		if !errors.Is(err, c.want) || string(got) != c.holds || len(files) != 1 {
			t.Errorf("writing %q: error %v, content %q, %d files", c.text, err, got, len(files))
		}
	}
}
