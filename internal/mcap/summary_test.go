package mcap

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestScratchKeepsTheIndexOutOfMemory(t *testing.T) {
	scratch, err := os.Create(filepath.Join(t.TempDir(), "scratch"))
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close()
	var files [2]bytes.Buffer
	for i := range files {
		w := NewWriter(&files[i], "test", []Channel{{Topic: "/a"}})
		if i == 1 {
			w.Scratch = scratch
		}
		for at := range uint64(3000) {
			_ = w.Message(1, at, []byte{1})
			_ = w.Flush()
		}
		if err := w.Close(); err != nil || i == 1 && cap(w.rows) > 2*spillAt {
			t.Fatalf("%v, with %d bytes of index in memory", err, cap(w.rows))
		}
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Error("the files differ")
	}
}
