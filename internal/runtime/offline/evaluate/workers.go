package evaluate

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/trotrt/trot/internal/spawn"
)

// job is work that depends on no other.
type job struct {
	// walks is about how many it makes.
	walks int
	run   func() error
}

// runAll runs the jobs on every core, the longest first, and starts no more after an error.
func runAll(jobs []job, progress func(share float64)) error {
	slices.SortStableFunc(jobs, func(a, b job) int { return b.walks - a.walks })
	queue := make(chan job, len(jobs))
	var total, done int
	for _, j := range jobs {
		total += j.walks
		queue <- j
	}
	close(queue)

	var mu sync.Mutex
	var failure error
	finish := func(j job, err error) (goOn bool) {
		mu.Lock()
		defer mu.Unlock()
		failure = cmp.Or(failure, err)
		done += j.walks
		if progress != nil {
			progress(float64(done) / float64(total))
		}
		return failure == nil
	}
	// The command's guard against stack traces covers only the caller's goroutine.
	panics := spawn.Watch()
	defer panics.Stop()
	var workers []<-chan struct{}
	for range runtime.GOMAXPROCS(0) {
		workers = append(workers, spawn.Go(func() {
			for j := range queue {
				if !finish(j, j.run()) {
					return
				}
			}
		}))
	}
	for _, ended := range workers {
		<-ended
	}
	panics.Rethrow()
	return failure
}
