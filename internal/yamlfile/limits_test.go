package yamlfile

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// lines repeats a text, with the count in place of each #.
func lines(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return b.String()
}

func TestCostlyFilesAreRefusedBeforeTheParser(t *testing.T) {
	long, list := strings.Repeat("k", 20_000), "["+strings.Repeat("1,", 20_000)+"]"
	part := long[:200]
	const (
		tooManyKeys = "f.yaml:1001:1: this mapping is over the limit of 1000 keys"
		tooLong     = "f.yaml:1:1: this key, with those above it, is over the limit of 512 bytes"
	)
	for text, want := range map[string]string{
		lines(20_000, "k#: 1\n"):                           tooManyKeys,
		"a:\n" + lines(1001, "  &a# k#:\n  - {x: 1}\n"):    "1000 keys",
		"{" + lines(1001, "k#: [1], ") + "}":               "1000 keys",
		lines(1001, "? k#\n"):                              "1000 keys",
		long + ": " + list:                                 tooLong,
		"? " + long + " # note\n: " + list:                 "512 bytes",
		part + ":\n- " + part + ": {" + part + ": " + list: "512 bytes",
		"a: &a " + long + "\n*a : 1":                       "512 bytes",
		lines(20_000, "-\n"):                               "left blank",
		lines(20_000, "- a:\n"):                            "left blank",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse("f.yaml", []byte(text))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 200 {
			t.Errorf("%.30q: got %.200v, want %q", text, err, want)
		}
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 50 {
			t.Errorf("%.30q took %d MB", text, used)
		}
	}
}

func TestTheLimitsAreForEachMapping(t *testing.T) {
	for _, text := range []string{
		lines(maxKeys, "k#:\n  a: 1\n  b:\n  - c: {d: 1}\n  e:\n  - 1\n  f:\n  - 1\n"),
		lines(3*maxKeys, "- a: 1\n  b: {c: 2}\n"),
		lines(3*maxKeys, "-\n  a: 1\n"),
		lines(maxKeys, "? k#\n: 1\n"),
		lines(3, "#"+strings.Repeat("k", maxPath-1)+": "+strings.Repeat("v", 2*maxPath)+"\n"),
	} {
		parse(t, text)
	}
}

func TestAMessageCutsLongKeysAndEscapesThem(t *testing.T) {
	key := `a\nb` + strings.Repeat("k", 400)
	root := parse(t, `"`+key+`": [x]`)
	root.Entries()[0].Items()[0].Float()
	if got := root.Err().Error(); len(got) > 150 || !strings.Contains(got, `a\nbkk`) ||
		!strings.Contains(got, "k…[0]: ") {
		t.Error(got)
	}
}

// BenchmarkCostliest parses the largest files of each costly kind that the limits let through.
func BenchmarkCostliest(b *testing.B) {
	for name, text := range map[string]string{
		"keys":   lines(99, "m#:\n"+lines(maxKeys, " k#: 1\n")),
		"path":   strings.Repeat("k", maxPath) + ": [" + strings.Repeat("1,", maxNodes-10) + "]",
		"blanks": lines(maxBlanks, "-\n") + lines(maxNodes-maxBlanks-10, "- 1\n"),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse("f.yaml", []byte(text)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
