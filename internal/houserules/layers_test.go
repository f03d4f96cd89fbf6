package houserules

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
)

const module = "github.com/trotrt/trot/"

// eachFile visits the main module's Go files, tests excepted, by their path from the top.
func eachFile(t *testing.T, visit func(name string, f *ast.File)) {
	t.Helper()
	root := os.DirFS(testenv.Root(t))
	err := fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		_, err = fs.Stat(root, name+"/go.mod")
		otherModule := err == nil
		if otherModule || d.IsDir() && (d.Name()[0] == '.' || d.Name() == "node_modules") {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		f, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err == nil {
			visit(name, f)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// layer is a package's top folder, with internal/ seen through. Small helpers have no layer.
func layer(name string) string {
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "internal/"), "/")
	if slices.Contains([]string{"cmd", "runtime", "control", "model", "hal"}, top) {
		return top
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	below := map[string][]string{
		"cmd":     {"runtime", "control", "model", "hal"},
		"runtime": {"control", "model", "hal"},
		"control": {"model", "hal"},
	}
	eachFile(t, func(name string, f *ast.File) {
		if f.Name.Name == "runtime" {
			t.Errorf("%s: a package named runtime hides Go's", name)
		}
		from := layer(name)
		for _, spec := range f.Imports {
			target, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if to := layer(target); ours && from != "" && to != "" && to != from && !slices.Contains(below[from], to) {
				t.Errorf("%s imports %s", name, target)
			}
		}
	})
}

func TestControlIsPure(t *testing.T) {
	allowed := regexp.MustCompile(`^(cmp|encoding/binary|errors|fmt|io/fs|maps|math|math/bits|path|regexp|slices|` +
		`strconv|strings|time|` +
		module + `((internal/)?control/.*|hal|model|internal/(fmath|safetext)))$`)
	// math's other functions differ from CPU to CPU.
	calls := regexp.MustCompile(`^(time\.Duration|math\.(Abs|Floor|Round|NaN|Float\d\d(from)?bits)|` +
		`fmt\.(Errorf|Sprintf)|fs\.ValidPath)$`)
	eachFile(t, func(name string, f *ast.File) {
		if layer(name) != "control" {
			return
		}
		for _, spec := range f.Imports {
			if !allowed.MatchString(strings.Trim(spec.Path.Value, `"`)) {
				t.Errorf("%s imports %s", name, spec.Path.Value)
			}
		}
		ast.Inspect(f, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.GoStmt:
				t.Errorf("%s starts a goroutine", name)
			case *ast.CallExpr:
				if sel, ok := n.Fun.(*ast.SelectorExpr); ok {
					pkg, _ := sel.X.(*ast.Ident)
					restricted := pkg != nil && slices.Contains([]string{"time", "math", "fmt", "fs"}, pkg.Name)
					if restricted && !calls.MatchString(pkg.Name+"."+sel.Sel.Name) {
						t.Errorf("%s calls %s.%s", name, pkg.Name, sel.Sel.Name)
					}
				}
			}
			return true
		})
	})
}

func TestNoGoroutineCanEndARunUnnoticed(t *testing.T) {
	eachFile(t, func(name string, f *ast.File) {
		ast.Inspect(f, func(n ast.Node) bool {
			if _, bare := n.(*ast.GoStmt); bare && layer(name) != "" {
				t.Errorf("%s starts a goroutine whose panic would leave the motors driven; use spawn.Go", name)
			}
			return true
		})
	})
}

func TestOnlyTheChosenPackagesArePublic(t *testing.T) {
	public := []string{"control", "control/policy", "hal", "hal/haltest", "model", "runtime/deploy"}
	eachFile(t, func(name string, f *ast.File) {
		if f.Name.Name != "main" && !strings.Contains(name, "internal/") && !slices.Contains(public, path.Dir(name)) {
			t.Errorf("%s would be an API that must work for ever; move it under internal/", name)
		}
	})
}

// Go fuses a*b+c on arm64 and not on amd64, and the two round differently.
func TestControlHasNoFusedMultiplyAdd(t *testing.T) {
	if os.Getenv("TROT_CI") == "" {
		t.Skip("compiles every dependency for arm64; set TROT_CI=1 to run it")
	}
	printAssembly := "-gcflags=" + module + "control/...=-S"
	build := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "build", printAssembly, "./control/...")
	build.Dir, build.Env = testenv.Root(t), append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	listing, err := build.CombinedOutput()
	if err != nil || !strings.Contains(string(listing), "FMULS") {
		t.Fatalf("no listing: %v\n%.500s", err, listing)
	}
	for _, m := range regexp.MustCompile(`\((\S+)\)\s+FN?M(ADD|SUB)[SD]`).FindAllSubmatch(listing, -1) {
		// fmath, which is inlined here and there, fuses on purpose.
		if where := filepath.ToSlash(string(m[1])); !strings.Contains(where, "internal/fmath/") {
			t.Errorf("%s is fused; wrap the product in float32() or float64()", where)
		}
	}
}
