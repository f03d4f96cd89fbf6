// Command ortbench times Trot, ONNX Runtime and XNNPACK in turns, in one process and on one
// thread, and prints Markdown tables for each folder of models. Start it with run.sh.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/model"
)

var (
	library   = flag.String("library", "", "path of libonnxruntime")
	runs      = flag.Int("runs", 1000, "timed runs of each variant, back to back")
	pacedRuns = flag.Int("paced-runs", 50, "timed runs of each variant at the rate")
	rate      = flag.Float64("rate", 50, "rate of the paced runs, in Hz")
	priority  = flag.Int("priority", realtime.Default.Priority, "real-time priority, on its own CPU; 0 for neither")
	separable = flag.Bool("separable", false, "also time a small depthwise-separable image encoder")
	cpu       = flag.Int("cpu", realtime.Default.CPU, "that CPU; by default the last")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *runs < 1 || *pacedRuns < 1 || !(*rate >= 1) {
		log.Fatal("-runs, -paced-runs and -rate must be at least 1")
	}
	if flag.NArg() == 0 && !*separable {
		log.Fatal("name an ONNX file, or a folder that holds some")
	}
	ort.SetSharedLibraryPath(*library)
	if err := ort.InitializeEnvironment(); err != nil {
		log.Fatal(err)
	}
	if err := ort.DisableTelemetry(); err != nil {
		log.Fatal(err)
	}
	runtime.LockOSThread()
	// The process ends with the benchmark, so none of this is undone.
	realtime.AddProcessors()
	if _, warning := realtime.Enter(realtime.Options{Priority: *priority, CPU: *cpu}); warning != "" {
		log.Print(warning)
	}
	if !realtime.Ordinary() {
		realtime.RaiseProcess()
	}
	fmt.Printf("Trot (%s) and ONNX Runtime %s on %s. Medians, in µs.\n", model.Kernel(), ort.GetVersion(), processor())
	complete := true
	for _, path := range flag.Args() {
		complete = compareAll(path) && complete
	}
	if *separable {
		complete = compareSeparable() && complete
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

// policyFile stands for its folder: the other models beside it are its helpers, and are not timed.
const policyFile = "policy.onnx"

// find lists the ONNX files at or below path.
func find(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".onnx") {
			files = append(files, filepath.Join(path, name))
		}
		return err
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s holds no ONNX file", path)
	}
	all := slices.Clone(files)
	return slices.DeleteFunc(files, func(file string) bool {
		folder, name := filepath.Split(file)
		below := filepath.Clean(folder) != filepath.Clean(path)
		return below && name != policyFile && slices.Contains(all, folder+policyFile)
	}), err
}

// title names a model by its place in the folder that was asked for.
func title(path, file string) string {
	name, err := filepath.Rel(path, file)
	if err != nil || name == "." {
		return filepath.Base(file)
	}
	return strings.TrimSuffix(name, "/"+policyFile)
}

// compareSeparable is compareAll for an encoder of our own, on an image of the size that parkour policies see.
func compareSeparable() bool {
	folder, err := os.MkdirTemp("", "ortbench")
	if err != nil {
		log.Print(err)
		return false
	}
	defer os.RemoveAll(folder)
	file := filepath.Join(folder, "separable.onnx")
	if err := os.WriteFile(file, onnxtest.Separable(58, 87).Bytes(), 0o600); err != nil {
		log.Print(err)
		return false
	}
	return compareAll(file)
}

// compareAll reports whether it could time every model at path.
func compareAll(path string) bool {
	files, err := find(path)
	if err != nil {
		log.Print(err)
		return false
	}
	var results []result
	for i, file := range files {
		name := title(path, file)
		log.Printf("%d of %d: %q", i+1, len(files), name)
		r, err := measure(file)
		if err != nil {
			log.Printf("  left out: %v", err)
			continue
		}
		r.name = name
		results = append(results, r)
	}
	if results != nil {
		backToBack.print("Back to back", results, func(r result) medians { return r.backToBack })
		paced.print(fmt.Sprintf("At %g Hz", *rate), results, func(r result) medians { return r.paced })
	}
	return len(results) == len(files)
}
