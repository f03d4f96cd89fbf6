package yamlfile

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func parse(t *testing.T, text string) *Node {
	t.Helper()
	root, err := Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestSavedForms(t *testing.T) {
	const plain = "a: 0.01\nb: [1, 2]\n"
	wide := "\xff\xfe"
	for _, u := range utf16.Encode([]rune(plain)) {
		wide += string([]byte{byte(u), byte(u >> 8)})
	}
	for _, text := range []string{
		plain, wide, strings.ReplaceAll(plain, " ", "\u00a0"), "\ufeff" + plain,
		strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
		"%YAML 1.2\n---\n# note\na: '1e-2' # why\nb: !!python/tuple\n- \"1\"\n- +2.\n...\n",
		"x: &x {a: 1e-2, b: 3}\n<<: *x\nb: [1, 2,]\n",
	} {
		root := parse(t, text)
		a, b := root.Get("a").Float(), root.Get("b").Floats(2)
		if a != 0.01 || !slices.Equal(b, []float64{1, 2}) || root.Err() != nil {
			t.Errorf("%q gives %g, %g, %v", text, a, b, root.Err())
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	joints := []string{"left_hip", "left_knee"}
	number, each := func(n *Node) { n.Float() }, func(n *Node) { n.Each(joints) }
	for _, c := range []struct {
		value string
		read  func(*Node)
		want  string
	}{
		{".nan", number, `f.yaml:1:4: v: found ".nan", expected a finite number`},
		{"1e39", number, "finite"},
		{"inf", number, "finite"},
		{"0,5", number, "not a comma"},
		{"", number, "missing"},
		{"50.7", func(n *Node) { n.Int(0, 100) }, "whole number"},
		{"7", func(n *Node) { n.FloatIn(0, 1, 0) }, "from 0 to 1"},
		{"[2, 1]", func(n *Node) { n.Range() }, "backwards"},
		{"maybe", func(n *Node) { n.Bool() }, "true or false"},
		{"zero", func(n *Node) { n.Choice("first", "zeros") }, `did you mean "zeros"`},
		{"{kp: 1, dk: 2}", func(n *Node) { n.Keys("kp", "kd") }, `f.yaml:1:12: v: unknown key "dk"`},
		{"{format: 2}", func(n *Node) { n.Format(1) }, "upgrade Trot"},
		{"{a: 1}", func(n *Node) { n.Format(1) }, "format: 1"},
		{"[1, 2, 3]", each, "found a list of 3"},
		{`{"*": 1, "*_hip": 2}`, each, "move it up"},
		{"{left_hipp: 1}", each, `did you mean "left_hip"`},
	} {
		root := parse(t, "v: "+c.value)
		c.read(root.Get("v"))
		if root.Err() == nil || !strings.Contains(root.Err().Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.value, root.Err(), c.want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	bomb := "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n"
	for _, level := range "12345678" {
		aliases := strings.Repeat("*a"+string(level-1)+", ", 10)
		bomb += "a" + string(level) + ": &a" + string(level) + " [" + aliases + "]\n"
	}
	for text, want := range map[string]string{
		"":                              "empty",
		"a: 1\na: 2":                    "f.yaml:2:1",
		"a: 1\n---\na: 2":               "more than one",
		"a: {*_hip: 1}":                 "f.yaml:1:",
		"a: 1\n```\n":                   "f.yaml:2:1: this line is a Markdown",
		"a: \x00":                       "not a text file",
		bomb:                            "over the limit",
		strings.Repeat("[", 1000):       "nested",
		strings.Repeat("- ", 1000):      "nested",
		strings.Repeat("#", MaxBytes+1): "1 MiB",
	} {
		if _, err := Parse("f.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestManyKeysAreNotDepth(t *testing.T) {
	text := ""
	for i := range 2 * MaxDepth {
		text += strings.Repeat("k", i+1) + ": 1\n"
	}
	if got := len(parse(t, text).Entries()); got != 2*MaxDepth {
		t.Errorf("got %d keys", got)
	}
}

func TestFirstPatternCounts(t *testing.T) {
	got := parse(t, `{"*_hip": 1, "left_*": 2}`).Each([]string{"left_hip", "left_knee", "right_knee"})
	if got[0].Float() != 1 || got[1].Float() != 2 || got[2].Present() {
		t.Errorf("got %q, %q, %q", got[0].text, got[1].text, got[2].text)
	}
}

func TestWhereIs(t *testing.T) {
	root := parse(t, "a:\n  b: [x, y]\n  bc: 1\n")
	for path, want := range map[string]string{"a.bc": "f.yaml:3:3", "a.b[1]": "f.yaml:2:10", "a.absent": "f.yaml:1:1"} {
		if got := root.WhereIs(path); got != want {
			t.Errorf("%s is at %s, want %s", path, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &x [1, {b: !!t 2}]\n<<: {c: *x}\n? k\n: |\n  text\n")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse("f.yaml", []byte(text))
		if err == nil {
			root.Get("a").Each([]string{"x", "y"})[1].Float()
			err = root.Err()
		}
		if err != nil && !strings.HasPrefix(err.Error(), "f.yaml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
