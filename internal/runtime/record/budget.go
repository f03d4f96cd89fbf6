package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// budget deletes old logs to keep those of one folder within a size. It knows only the logs whose header allows
// that under the very name that they have, so it never touches one that was recorded without a budget, or renamed.
type budget struct {
	limit int64
	warn  func(string)
	// old lists the logs that were there at the start, in the order in which they go.
	old []oldLog
	// kept is the size of all of those, and of any that could not be deleted.
	kept int64
}

type oldLog struct {
	path    string
	started time.Time
	faulted bool
	size    int64
}

// newBudget looks through the folder once, as a running recorder must not keep allocating.
func newBudget(dir string, limit int64, warn func(string)) *budget {
	b := &budget{limit: limit, warn: warn}
	entries, _ := os.ReadDir(dir) // what cannot be listed is not deleted
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), extension) {
			continue
		}
		if log, ok := prunable(filepath.Join(dir, entry.Name())); ok {
			b.old = append(b.old, log)
			b.kept += log.size
		}
	}
	slices.SortStableFunc(b.old, func(x, y oldLog) int {
		return cmp.Or(cmp.Compare(x.worth(), y.worth()), x.started.Compare(y.started))
	})
	return b
}

// worth ranks the logs: one that holds a fault is deleted last.
func (l oldLog) worth() int {
	if l.faulted {
		return 1
	}
	return 0
}

// prunable describes the log at path, if it may be deleted.
func prunable(path string) (log oldLog, ok bool) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return log, false
	}
	f, err := os.Open(path)
	if err != nil {
		return log, false
	}
	defer f.Close()
	l := &Log{file: f, Size: info.Size()}
	if l.readHeader() != nil || l.PrunableAs != filepath.Base(path) {
		return log, false
	}
	_, err = os.Lstat(faultMark(path))
	return oldLog{path: path, started: l.Started, faulted: err == nil, size: info.Size()}, true
}

// faultMark names the empty file that says that a log holds a fault. The log's own summary will not do:
// a robot is often just switched off, and its log then has none.
func faultMark(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".fault")
}

// makeRoom deletes old logs until they fit beside the size of the one being written, or none is left.
func (b *budget) makeRoom(size int64) {
	if len(b.old) == 0 || b.kept+size <= b.limit {
		return
	}
	b.forgetMissing()
	for len(b.old) > 0 && b.kept+size > b.limit {
		log := b.old[0]
		b.old = b.old[1:]
		err := log.remove()
		switch {
		case err == nil:
			b.kept -= log.size
		case !errors.Is(err, errInUse):
			b.warn(fmt.Sprintf("cannot keep the logs within their budget: %v", err))
		}
	}
}

// forgetMissing stops counting the logs that the user, or another run, has taken away since the start.
func (b *budget) forgetMissing() {
	b.old = slices.DeleteFunc(b.old, func(log oldLog) bool {
		_, err := os.Lstat(log.path)
		missing := errors.Is(err, fs.ErrNotExist)
		if missing {
			b.kept -= log.size
		}
		return missing
	})
}

var errInUse = errors.New("the log is being written")

// remove looks again, since another file may have taken the name in the days that a run can last.
func (l oldLog) remove() error {
	if now, ok := prunable(l.path); !ok || !now.started.Equal(l.started) {
		return nil
	}
	if beingWritten(l.path) {
		return errInUse
	}
	if err := os.Remove(l.path); err != nil {
		return err
	}
	_ = os.Remove(faultMark(l.path)) // most logs have none
	return nil
}
