package diagnose

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/record"
)

var (
	flawedRuns  = flag.Int("flawed", 0, "how many flawed logs the sweep makes")
	healthyRuns = flag.Int("healthy", 0, "how many healthy ones")
	firstSeed   = flag.Int("seed", 1, "the seed of the first")
	keptLogs    = flag.String("logs", "", "a folder in which to keep the sweep's logs, and to find them again")
)

var sweptWalkers = []string{
	"go2-robotlab", "go1-playground", "go2-isaaclab", "anymalc-mjlab", "go2-himloco", config.Demo, "go2-moe-conv",
}

func diagnoseFile(t testing.TB, path string) *Result {
	t.Helper()
	log := must.Get(record.Open(path))
	defer log.Close()
	return must.Get(Run(log, Options{}))
}

func summary(r *Result) string {
	var lines []string
	for _, c := range r.Causes {
		lines = append(lines, c.Message)
	}
	for _, u := range r.NotJudged {
		lines = append(lines, u.Reason)
	}
	if r.Fault != "" {
		lines = append(lines, r.Fault)
	}
	return "\n  " + strings.Join(lines, "\n  ")
}

// TestSweep is `make diagnoses`. It prints the table of true against named causes.
func TestSweep(t *testing.T) {
	if *flawedRuns+*healthyRuns == 0 {
		t.Skip("run `make diagnoses`")
	}
	dir := *keptLogs
	if dir == "" {
		dir = t.TempDir()
	}
	counts, right, further, onMuJoCo := map[[2]Kind]int{}, map[Kind]int{}, 0, 0
	for i := range *flawedRuns + *healthyRuns {
		kind, seed := healthy, *firstSeed+i
		if i < *flawedRuns {
			kind = Kinds()[seed%len(Kinds())]
		}
		// 12 kinds, 7 walkers and 5 have no common factor, so every kind meets every walker and both engines.
		w := loadWalker(t, sweptWalkers[seed%len(sweptWalkers)])
		tr := drawTrial(t, w, kind, uint64(seed), w.scene != "" && seed%5 < 2)
		path := filepath.Join(dir, tr.String()+".mcap")
		if _, err := os.Stat(path); err != nil {
			tr.record(t, path)
		}
		r := diagnoseFile(t, path)
		counts[[2]Kind{kind, named(r)}]++
		if tr.answeredBy(r) {
			right[kind]++
		}
		if tr.onMuJoCo {
			onMuJoCo++
		}
		if len(r.Causes) > 1 {
			further++
		}
		if !tr.answeredBy(r) || len(r.Causes) > 1 {
			t.Logf("%v:%s", tr, summary(r))
		}
	}
	answered := 0
	for _, kind := range Kinds() {
		answered += right[kind]
	}
	t.Logf("%d of %d answered, %d with a further cause, %d on MuJoCo\n%s",
		answered, *flawedRuns, further, onMuJoCo, confusion(counts, right))
	if right[healthy] < *healthyRuns || 10*answered < 9**flawedRuns {
		t.Error("want no cause for a healthy log, and 9 in 10 of the others answered")
	}
}

// confusion has a row for each true kind.
func confusion(counts map[[2]Kind]int, right map[Kind]int) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "true\tright in kind, joint and size\tnamed")
	kinds := append(Kinds(), healthy)
	for _, truth := range kinds {
		runs, names := 0, ""
		for _, name := range kinds {
			if n := counts[[2]Kind{truth, name}]; n > 0 {
				runs += n
				names += fmt.Sprintf("%d %s  ", n, name)
			}
		}
		fmt.Fprintf(table, "%s\t%d of %d\t%s\n", truth, right[truth], runs, names)
	}
	table.Flush()
	return text.String()
}
