package model_test

import (
	"cmp"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/model/internal/ops"
)

const generatedCases = "testdata/cases.zip"

var casesFlag = flag.String("cases", "", "another archive from testdata/generate.py, for TestGeneratedCases")

// refusals are the only reasons for which one of ONNX's own tests may be skipped, by a part of the error.
var refusals = [][2]string{
	{"unsupported operators", "an operator that is not on the list"},
	{"string is not supported", "strings"},
	{"ONNX type", "8-bit floats and narrower numbers"},
	{"is not a tensor", "sequences and optionals"},
	{"training mode", "training mode"},
	{"only supported for inference", "the indices of MaxPool"},
	{`attribute "reduction"`, "a scatter that combines values"},
	{`attributes that are not supported: "axis"`, "broadcasting as it was before opset 7"},
}

// verifyForms runs a case with as few constants as it can load with, then with all inputs but
// the first as weights, and then wholly folded at load.
func verifyForms(t *testing.T, c onnxCase) error {
	fixed := map[string]bool{}
	for {
		err := c.verify(t, "inputs", c.withConstants(func(_ int, s sample) bool { return fixed[s.name] }))
		if err == nil {
			break
		}
		// The error names an input that decides a shape, or a value computed from some.
		i := slices.IndexFunc(c.inputs, func(s sample) bool {
			return strings.Contains(err.Error(), `("`+s.name+`") is not a constant`)
		})
		if i < 0 && strings.Contains(err.Error(), "is not a constant") {
			i = slices.IndexFunc(c.inputs[1:], func(s sample) bool { return !fixed[s.name] }) + 1
		}
		if i < 0 || fixed[c.inputs[i].name] {
			return err
		}
		fixed[c.inputs[i].name] = true
	}
	for first, form := range []string{"folded", "weights"} {
		if c.large() {
			break
		}
		err := c.verify(t, form, c.withConstants(func(i int, s sample) bool {
			return fixed[s.name] || i >= first && s.finite()
		}))
		if err != nil && !strings.Contains(err.Error(), "must be finite") {
			t.Fatalf("%s: %v", form, err)
		}
	}
	return nil
}

func operatorsOf(c onnxCase) (names []string) {
	var walk func(graph []byte)
	walk = func(graph []byte) {
		for _, node := range messages(graph, 1) {
			names = append(names, string(messages(node, 4)[0]))
			for _, attribute := range messages(node, 5) {
				for _, branch := range messages(attribute, 6) {
					walk(branch)
				}
			}
		}
	}
	walk(messages(c.file, 7)[0])
	return names
}

// TestONNXNodeTests has each operator at opset 17 or before. It logs the counts in docs/evidence.md.
func TestONNXNodeTests(t *testing.T) {
	root := testenv.Path(t, "/usr/share/libonnx-testdata/data", "Debian's libonnx-testdata")
	runSuites(t, os.DirFS(root), "node", "pytorch-converted", "pytorch-operator")
}

// TestNewestNodeTests has each operator in its newest form, from the onnx package that CI installs with PyTorch.
func TestNewestNodeTests(t *testing.T) {
	pattern := filepath.Join(os.Getenv("TROT_CACHE"), "torch/lib/python3*/site-packages/onnx/backend/test/data")
	roots, _ := filepath.Glob(pattern)
	if len(roots) == 0 {
		testenv.Missing(t, "the onnx package of .ci/steps/35-torch.sh, under $TROT_CACHE")
	}
	runSuites(t, os.DirFS(roots[0]), "node")
}

func runSuites(t *testing.T, root fs.FS, suites ...string) {
	for _, suite := range suites {
		dirs, _ := fs.Glob(root, suite+"/test_*")
		counts := map[string]int{}
		for _, dir := range dirs {
			t.Run(dir, func(t *testing.T) { counts[nodeTest(t, root, dir)]++ })
		}
		for _, outcome := range slices.Sorted(maps.Keys(counts)) {
			t.Logf("%s: %d of %d: %s", suite, counts[outcome], len(dirs), outcome)
		}
		if len(dirs) == 0 {
			t.Errorf("no tests in %s", suite)
		}
	}
}

func nodeTest(t *testing.T, root fs.FS, dir string) (outcome string) {
	c, unreadable := readCase(root, dir)
	c.relative, c.floor = 1e-3, 1e-6
	if slices.ContainsFunc(operatorsOf(c), func(op string) bool { return !slices.Contains(ops.Names(), op) }) {
		return "skipped: " + refusals[0][1]
	}
	if strings.Contains(dir, "BFLOAT16") {
		c.relative = 0x1p-7 // we keep the digits that a cast to 16 bits would drop
	}
	_, err := loadBytes(c.file)
	if unreadable == nil {
		if err = verifyForms(t, c); err == nil {
			return "passed"
		}
	}
	for _, r := range refusals[1:] {
		if err != nil && strings.Contains(err.Error(), r[0]) {
			return "skipped: " + r[1]
		}
	}
	t.Fatal(cmp.Or(err, unreadable))
	return ""
}

// TestGeneratedCases has ONNX Runtime's results for every operator, in the newest forms too.
func TestGeneratedCases(t *testing.T) {
	// ONNX Runtime 1.24 stops at opset 25, so CumProd has only ONNX's own tests.
	untested := slices.DeleteFunc(ops.Names(), func(op string) bool { return op == "CumProd" })
	eachCase(t, cmp.Or(*casesFlag, generatedCases), func(name string, c onnxCase) {
		used := operatorsOf(c)
		untested = slices.DeleteFunc(untested, func(op string) bool { return slices.Contains(used, op) })
		c.relative, c.floor = 1e-4, 2e-5
		if strings.Contains(name, "float16") {
			c.relative, c.floor = 2e-3, 2e-3
		}
		t.Run(name, func(t *testing.T) {
			if err := verifyForms(t, c); err != nil {
				t.Fatal(err)
			}
		})
	})
	if len(untested) > 0 {
		t.Errorf("no case uses %v; add one to testdata/generate.py", untested)
	}
}

func TestDocsListTheOperators(t *testing.T) {
	page, err := os.ReadFile("../docs/models.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, op := range ops.Names() {
		if text := string(page); !strings.Contains(text, " "+op+",") && !strings.Contains(text, " "+op+" |") {
			t.Errorf("docs/models.md does not list %s", op)
		}
	}
}
