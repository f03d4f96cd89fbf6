package replay

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/internal/runtime/record"
)

// Outcome is one log of a batch: a Result, or an error that names the log.
type Outcome struct {
	Path string `json:"log"`
	*Result
	Err  error         `json:"-"`
	Took time.Duration `json:"-"`
}

// Batch replays logs in parallel.
type Batch struct {
	Paths   []string
	Options Options
	// Jobs is how many at a time; 0 means one for each CPU.
	Jobs int
	// Done, if set, hears of each log as it ends, from any goroutine.
	Done func(*Outcome)

	millionths atomic.Int64 // of a log, summed over all
}

// Progress is the share that is done, from 0 to 1. Any goroutine may ask.
func (b *Batch) Progress() float64 { return float64(b.millionths.Load()) / 1e6 / float64(len(b.Paths)) }

// Run returns the outcomes in the order of Paths.
func (b *Batch) Run() []Outcome {
	outcomes := make([]Outcome, len(b.Paths))
	jobs := b.Jobs
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(jobs, len(b.Paths)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(outcomes)); i = next.Add(1) - 1 {
				start := time.Now()
				o := &outcomes[i]
				o.Path = b.Paths[i]
				o.Result, o.Err = b.replay(o.Path)
				o.Took = time.Since(start)
				if b.Done != nil {
					b.Done(o)
				}
			}
		})
	}
	workers.Wait()
	return outcomes
}

func (b *Batch) replay(path string) (result *Result, err error) {
	var counted int64
	advance := func(to int64) {
		b.millionths.Add(to - counted)
		counted = to
	}
	defer func() {
		// The main goroutine's guard against stack traces does not reach here.
		if r := recover(); r != nil {
			result = nil
			err = fmt.Errorf("%s: internal error: %v; please report it with the log", path, r)
		}
		advance(1e6)
	}()
	log, err := record.Open(path)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	o := b.Options
	o.Observe = func(t *record.Tick) {
		const progressTicks = 1024 // between updates of a counter that all the workers share
		if t.Index%progressTicks == 0 {
			advance(log.Offset() * 1e6 / log.Size)
		}
	}
	result, err = Run(log, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}
