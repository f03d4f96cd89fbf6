// Command mutate checks that a package's tests notice every small change to its code.
//
//	go run ./internal/tools/mutate [-list FILE] [-again FILE] PATH...
//
// Run it from the top of the module, on Linux. A PATH is a package's folder, or one of its files. It makes every
// mutant of those, compiles them all into one test binary, and runs that once for each, with -short. It fails if the
// tests pass with a mutant, unless the list of equivalent mutants names it, and if that list names any other.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	list := flag.String("list", "internal/tools/mutate/equivalent.txt", "the `file` that lists the equivalent mutants")
	again := flag.String("again", "", "try only the survivors named in this `file`, the output of an earlier run")
	flag.Parse()
	if err := run(os.Stdout, flag.Args(), *list, *again); err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, paths []string, list, again string) error {
	if len(paths) == 0 {
		return errors.New("give a package's folder or one of its files, such as control/checks.go")
	}
	equivalent, err := readList(list)
	if err != nil {
		return err
	}
	var earlier []byte
	if again != "" {
		if earlier, err = os.ReadFile(again); err != nil {
			return err
		}
	}
	complaints := 0
	for _, path := range paths {
		p, err := load(path)
		if err != nil {
			return err
		}
		mutants := p.mutants()
		if again != "" {
			unnamed := func(m *mutant) bool { return !strings.Contains(string(earlier), m.name+"\n") }
			mutants = slices.DeleteFunc(mutants, unnamed)
		}
		if mutants, err = p.try(mutants); err != nil {
			return err
		}
		complaints += report(w, path, mutants, equivalent)
		if again == "" {
			complaints += reportStale(w, p, mutants, equivalent)
		}
	}
	if complaints > 0 {
		return fmt.Errorf("%d to mend: add a test, simplify the code, or as a last resort change %s", complaints, list)
	}
	return nil
}

// readList returns the names in the list. Each group of them stands under a comment that gives the reason.
func readList(path string) (names []string, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	explained := false
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
			explained = line != ""
		case !explained:
			return nil, fmt.Errorf("%s:%d: this needs a comment above it that says why no test can kill it", path, i+1)
		default:
			names = append(names, line)
		}
	}
	return names, nil
}

// report prints the survivors that are not known to be equivalent, and returns their number.
func report(w io.Writer, path string, mutants []*mutant, equivalent []string) (survived int) {
	killed, endless := 0, 0
	for _, m := range mutants {
		switch {
		case m.fate == failed:
			killed++
		case m.fate == neverEnded:
			killed++
			endless++
		case !slices.Contains(equivalent, m.name):
			survived++
			fmt.Fprintf(w, "survived at line %d: %s\n", m.line, m.name)
		}
	}
	fmt.Fprintf(w, "%s: %d mutants, %d killed (%d never ended), %d equivalent, %d survived\n",
		path, len(mutants), killed, endless, len(mutants)-killed-survived, survived)
	return survived
}

// reportStale prints the list's entries for p's files that name no survivor, and returns their number.
func reportStale(w io.Writer, p *pkg, mutants []*mutant, equivalent []string) (stale int) {
	for _, name := range equivalent {
		file, _, _ := strings.Cut(name, " ")
		survivor := func(m *mutant) bool { return m.name == name && m.fate == passed }
		if p.covers(filepath.FromSlash(file)) && !slices.ContainsFunc(mutants, survivor) {
			stale++
			fmt.Fprintf(w, "listed as equivalent, but killed or gone: %s\n", name)
		}
	}
	return stale
}
