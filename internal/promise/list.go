package promise

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
)

// Required ends a line that states a demand on the user, not an offer. Such a line may go, but may not be added to
// a subject that was released. A line's subject is its first word.
const Required = " is required"

// Releases returns the folder of each release.
func Releases(t testing.TB) []string {
	t.Helper()
	lists, _ := filepath.Glob(filepath.Join(testenv.Root(t), "internal", "promise", "testdata", "*", "lists"))
	if len(lists) == 0 {
		t.Fatal("internal/promise/testdata holds no release")
	}
	for i, list := range lists {
		lists[i] = filepath.Dir(list)
	}
	return lists
}

// Keep fails the test for each line of a release's list that today's lines break.
// If TROT_NEW_LISTS names a folder, it writes them there for a new release instead, and replaces no file.
func Keep(t testing.TB, list string, today []string) {
	t.Helper()
	if dir := os.Getenv("TROT_NEW_LISTS"); dir != "" {
		if err := create(filepath.Join(dir, list+".txt"), today); err != nil {
			t.Fatal(err)
		}
		t.Skip("wrote the list, and compared nothing")
	}
	for _, release := range Releases(t) {
		text, err := os.ReadFile(filepath.Join(release, "lists", list+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		released := strings.Split(strings.TrimSpace(string(text)), "\n")
		for _, problem := range breaks(released, today) {
			t.Errorf("a promise of release %s is broken; %s", filepath.Base(release), problem)
		}
	}
}

func breaks(released, today []string) (problems []string) {
	subjects := map[string]bool{}
	for _, line := range released {
		subjects[strings.Fields(line)[0]] = true
		if !strings.HasSuffix(line, Required) && !slices.Contains(today, line) {
			problems = append(problems, "this is no longer true: "+line)
		}
	}
	for _, line := range today {
		if strings.HasSuffix(line, Required) && subjects[strings.Fields(line)[0]] && !slices.Contains(released, line) {
			problems = append(problems, "this is a new demand: "+line)
		}
	}
	return problems
}

func create(path string, lines []string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if _, err := file.WriteString(strings.Join(lines, "\n") + "\n"); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}
