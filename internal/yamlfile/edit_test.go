package yamlfile

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var edits = []struct{ before, path, values, after string }{
	{"a: {b: 1, c: 1} # 1\n", "a.c", "-2.5", "a: {b: 1, c: -2.5} # 1\n"},
	{"# é\na:\n  é: ü\n  c:   '1'     # 1\n\nd: 1", "a.c", "2", "# é\na:\n  é: ü\n  c:   2     # 1\n\nd: 1"},
	{"# caf\xE9\na: {é: \"1\", b:\t1,c: 1}\n", "a.b", "2", "# caf\xE9\na: {é: \"1\", b:\t2,c: 1}\n"},
	{"a: {b: 1 }\n", "a.c", "2", "a: {b: 1, c: 2 }\n"},
	{"a: {\n  b: 1, # one\n}\n", "a.c", "2", "a: {\n  b: 1, c: 2, # one\n}\n"},
	{"a: {}\n", "a.c.d", "2", "a: {c: {d: 2}}\n"},
	{"a: {b: [1]}\n", "a.c", "2", "a: {c: 2, b: [1]}\n"},
	{"a:\n    b: 1 # one\n    r: {x: 1}\nz: 1\n", "a.c", "2", "a:\n    b: 1 # one\n    r: {x: 1}\n    c: 2\nz: 1\n"},
	{"a:\n  b:\n    x: 1\n", "a.c.d", "1 2", "a:\n  c: {d: [1, 2]}\n  b:\n    x: 1\n"},
	{"---\nz: 1", "a.b.c d.e", "2", "---\nz: 1\na:\n  b:\n    \"c d\": {e: 2}"},
	{"a: # none\nz: 1\n", "a.b", "2", "a: {b: 2} # none\nz: 1\n"},
	{"a:\u00a0{b:\u00a01\u00a0}\n", "a.b", "2", "a:\u00a0{b:\u00a02\u00a0}\n"},
	{"a: ~\n", "a", "2", "a: 2\n"},
	{"a: [0,0, 0] # rpy\n", "a", "180 0 -90", "a: [180,0, -90] # rpy\n"},
	{"a:\n  - 0 # roll\n  - 0 # pitch\n", "a", "1 2", "a:\n  - 1 # roll\n  - 2 # pitch\n"},
	{"a: &x 1\nb: *x\n", "b", "2", "a: &x 1\nb: 2\n"},
	{"a: &x {c: 1}\nb: {<<: *x}\n", "b.c", "2", "a: &x {c: 1}\nb: {<<: *x, c: 2}\n"},
	{"{\"a\": {\"b\": 1, \"c\": 1}}", "a.c", "2", "{\"a\": {\"b\": 1, \"c\": 2}}"},
}

func TestSetChangesNothingElse(t *testing.T) {
	saved := map[string]func(string) string{
		"LF":   func(s string) string { return s },
		"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":  func(s string) string { return "\uFEFF" + strings.ToValidUTF8(s, "") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	}
	for _, e := range edits {
		for how, save := range saved {
			got, err := Set("f", []byte(save(e.before)), strings.Split(e.path, "."), strings.Fields(e.values)...)
			if err != nil || string(got) != save(e.after) {
				t.Errorf("%s, %q: got %q, want %q: %v", how, e.before, got, e.after, err)
			}
		}
	}
}

func TestSetRefusesToEditThroughAnAlias(t *testing.T) {
	_, err := Set("f", []byte("a: &x {c: 1}\nb: *x\n"), []string{"b", "c"}, "2")
	if err == nil || !strings.Contains(err.Error(), "cannot set b.c") {
		t.Error(err)
	}
}

func FuzzSet(f *testing.F) {
	for _, e := range edits {
		f.Add(e.before, e.path)
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		keys := strings.Split(path, ".")
		if data, err := Set("f", []byte(text), keys, "7"); err == nil {
			if root, err := Parse("f", data); err != nil || root.Get(keys...).Text() != "7" {
				t.Errorf("%q: %v", data, err)
			}
		}
	})
}
