package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func list(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "equivalent.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachFateIsReported(t *testing.T) {
	const killed = "testdata/sample/sample.go Halvings: n > 1 => n >= 1"
	var out strings.Builder
	err := run(&out, []string{"testdata/sample"}, list(t, "# A wrong reason.\n"+killed+"\n"), "")
	want := `survived at line 17: testdata/sample/sample.go Smaller: a < b => a >= b
testdata/sample: 7 mutants, 6 killed (1 never ended), 0 equivalent, 1 survived
listed as equivalent, but killed or gone: ` + killed + "\n"
	if err == nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}

	const survivor = "testdata/sample/sample.go Smaller: a < b => a >= b"
	earlier := list(t, out.String()[:strings.Index(out.String(), "\n")+1])
	out.Reset()
	err = run(&out, []string{"testdata/sample/sample.go"}, list(t, "# A reason.\n"+survivor+"\n"), earlier)
	if err != nil || !strings.Contains(out.String(), "1 mutants, 0 killed (0 never ended), 1 equivalent") {
		t.Errorf("trying the survivor again, as a listed one: got %v and\n%s", err, &out)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for want, c := range map[string]struct{ path, list string }{
		"needs a comment":     {"testdata/sample", "# A reason.\n\na.go F: a => b\n"},
		"not among the files": {"testdata/sample/other.go", ""},
	} {
		err := run(os.Stdout, []string{c.path}, list(t, c.list), "")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
