package houserules

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
)

// listed is a package as `go list` describes it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string // for the standard library's vendored packages
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// Compiling the command for another system takes minutes, nearly all of them in libraries. Checking the types of our
// own code finds the same mistakes, such as a call that only Linux has, in seconds.
func TestTheCommandTypeChecksForLaptops(t *testing.T) {
	if os.Getenv("TROT_CI") == "" {
		t.Skip("reads every dependency for two more systems; set TROT_CI=1 to run it")
	}
	for system, cpu := range map[string]string{"darwin": "arm64", "windows": "amd64"} {
		t.Run(system, func(t *testing.T) {
			checked := map[string]*types.Package{"unsafe": types.Unsafe}
			files := token.NewFileSet()
			for _, p := range dependenciesFirst(t, system, cpu) {
				if checked[p.ImportPath] == nil {
					checked[p.ImportPath] = typeCheck(t, p, cpu, files, checked)
				}
			}
			if checked[module+"cmd/trot"] == nil {
				t.Error("the command itself was not checked")
			}
		})
	}
}

func dependenciesFirst(t *testing.T, system, cpu string) (packages []listed) {
	list := exec.CommandContext(t.Context(), testenv.Tool(t, "go"),
		"list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap", "./cmd/trot")
	list.Dir = testenv.Root(t)
	list.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+cpu, "CGO_ENABLED=0")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
	return packages
}

func typeCheck(
	t *testing.T, p listed, cpu string, files *token.FileSet, checked map[string]*types.Package,
) *types.Package {
	var syntax []*ast.File
	for _, name := range p.GoFiles {
		f, err := parser.ParseFile(files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		syntax = append(syntax, f)
	}
	config := types.Config{
		IgnoreFuncBodies: !strings.HasPrefix(p.ImportPath, module),
		Sizes:            types.SizesFor("gc", cpu),
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if vendored, ok := p.ImportMap[path]; ok {
				path = vendored
			}
			return checked[path], nil
		}),
	}
	result, err := config.Check(p.ImportPath, files, syntax, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
