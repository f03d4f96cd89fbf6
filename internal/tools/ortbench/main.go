// Command ortbench times Trot and ONNX Runtime in turns, in one process and on one
// thread, and prints a Markdown table for each folder of models. Start it with run.sh.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/offline/bench"
	"github.com/trotrt/trot/model"
)

var (
	library   = flag.String("library", "", "path of libonnxruntime")
	shared    = flag.String("shared", "", "the folder whose policies and models are timed by default")
	runs      = flag.Int("runs", 10_000, "timed runs back to back")
	pacedRuns = flag.Int("paced-runs", 150, "timed runs at the rate")
	rate      = flag.Float64("rate", 50, "rate of the paced runs, in Hz")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *runs < 1 || *pacedRuns < 1 || !(*rate >= 1) {
		log.Fatal("-runs, -paced-runs and -rate must be at least 1")
	}
	ort.SetSharedLibraryPath(*library)
	if err := ort.InitializeEnvironment(); err != nil {
		log.Fatal(err)
	}
	if err := ort.DisableTelemetry(); err != nil {
		log.Fatal(err)
	}
	paths := flag.Args()
	if len(paths) == 0 {
		paths = []string{filepath.Join(*shared, "policies"), filepath.Join(*shared, "models")}
	}
	fmt.Printf("Trot (%s) and ONNX Runtime %s on %s. Medians, in µs.\n", model.Kernel(), ort.GetVersion(), processor())
	complete := true
	for _, path := range paths {
		complete = table(path) && complete
	}
	if !complete {
		os.Exit(1)
	}
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return "an unnamed CPU"
}

// find lists the models at path: the file itself, the policy.onnx in it or in each subfolder, or else its ONNX files.
func find(path string) []string {
	if strings.HasSuffix(path, ".onnx") {
		return []string{path}
	}
	for _, pattern := range []string{"policy.onnx", "*/policy.onnx", "*.onnx"} {
		if files, _ := filepath.Glob(filepath.Join(path, pattern)); files != nil {
			return files
		}
	}
	return nil
}

// table reports whether it could time every model.
func table(path string) bool {
	files := find(path)
	if files == nil {
		log.Printf("%s holds no ONNX model", path)
		return false
	}
	fmt.Printf("\n| %s | Weights, KiB | Weight read | Trot | ORT | Ratio | Trot, %g Hz | ORT, %[2]g Hz | Ratio |\n", filepath.Base(path), *rate)
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	var timed, hotLogs, pacedLogs float64
	for _, file := range files {
		name := filepath.Base(file)
		if name == "policy.onnx" {
			name = filepath.Base(filepath.Dir(file))
		}
		r, err := measure(file)
		if err != nil {
			log.Printf("%s: %v", name, err)
			continue
		}
		fmt.Printf("| %s | %d | %.1f | %s | %s |\n", name, r.bytes/1024, r.read, r.hot, r.paced)
		timed++
		hotLogs += math.Log(r.hot.ratio())
		pacedLogs += math.Log(r.paced.ratio())
	}
	fmt.Printf("| **Geometric mean** | | | | | **%.2f** | | | **%.2f** |\n", math.Exp(hotLogs/timed), math.Exp(pacedLogs/timed))
	return int(timed) == len(files)
}

type pair struct{ ours, theirs float64 }

func (p pair) ratio() float64 { return p.theirs / p.ours }
func (p pair) String() string { return fmt.Sprintf("%.1f | %.1f | %.2f", p.ours, p.theirs, p.ratio()) }

type row struct {
	bytes      int64
	read       float64
	hot, paced pair
}

func measure(file string) (r row, err error) {
	m, err := model.Load(file)
	if err != nil {
		return r, err
	}
	ours := bench.Session(m)
	ours.Run()
	theirs, err := openPeer(file, m, ours)
	if err != nil {
		return r, err
	}
	defer theirs.close()

	t := bench.Schedule{Clock: clock.Real{}, Runs: *runs}.Time(ours.Run, theirs.run, m.ReadWeights)
	r = row{bytes: m.Summary().WeightBytes, read: t[2].Percentile(50), hot: pair{t[0].Percentile(50), t[1].Percentile(50)}}
	t = bench.Schedule{Clock: clock.Real{}, Runs: *pacedRuns, RateHz: *rate}.Time(ours.Run, theirs.run)
	r.paced = pair{t[0].Percentile(50), t[1].Percentile(50)}
	return r, theirs.agrees(m, ours)
}
