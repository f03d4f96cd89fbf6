package atomicfile

import (
	"os"
	"sync"
)

// unfinished lists the files and folders that must not outlast the process. Its lock is held while one is made
// or put in place, so that Abandon sees each step whole.
var unfinished = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// Begin calls create to make path, a temporary file or folder, which Abandon then knows of.
// The caller defers discard, which removes whatever is left at path.
func Begin(path string, create func() error) (discard func(), err error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	if err := create(); err != nil {
		return nil, err
	}
	unfinished.paths[path] = true
	return func() {
		unfinished.Lock()
		defer unfinished.Unlock()
		_ = os.RemoveAll(path) // nothing more can be done
		delete(unfinished.paths, path)
	}, nil
}

// Step runs a short change to unfinished paths either wholly before Abandon, or never.
// The change must not call this package.
func Step(change func() error) error {
	unfinished.Lock()
	defer unfinished.Unlock()
	return change()
}

// Abandon removes every unfinished path, for a process that is about to end. Further writes block for ever.
func Abandon() {
	unfinished.Lock()
	for path := range unfinished.paths {
		_ = os.RemoveAll(path) // nothing more can be done
	}
}
