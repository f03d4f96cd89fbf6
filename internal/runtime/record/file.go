package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const extension = ".mcap"

// DefaultDir is where logs go unless the user says: a systemd service's state folder, or else the user's.
func DefaultDir() (string, error) {
	if service := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(service) > 0 {
		return filepath.Join(service[0], "logs"), nil
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "trot", "logs"), nil
}

// file is a log on a real disk.
type file struct {
	*os.File
	reserve int64
	listed  bool     // its entry in the folder has been synced
	scratch *os.File // for the index; nil if there can be none

	budget  *budget // nil for none
	written int64
}

func create(o Options, robot string) (*file, error) {
	path := o.Path
	stem := "" // of a name that is ours to choose
	if path == "" {
		if err := os.MkdirAll(o.Dir, 0o777); err != nil {
			return nil, fmt.Errorf("cannot make the folder for logs: %w", err)
		}
		const maxName = 40 // a robot's name may be any text, and a file's may not
		name := strings.Trim(notIdentifier.ReplaceAllString(strings.ToLower(robot), "-"), "-")
		stem = filepath.Join(o.Dir, time.Now().Format("20060102-150405-")+name[:min(len(name), maxName)])
		path = stem + extension
	}
	// A board with no clock battery starts at the same time after every boot.
	for n := 2; ; n++ {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		exists := errors.Is(err, fs.ErrExist)
		switch {
		case err == nil:
			return &file{File: f, reserve: cmp.Or(o.Reserve, DefaultReserve), scratch: unnamed(filepath.Dir(path))}, nil
		case exists && stem != "":
			path = fmt.Sprintf("%s-%d%s", stem, n, extension)
		case exists:
			return nil, fmt.Errorf("%s exists, and a log never overwrites a file; choose another name", path)
		default:
			return nil, fmt.Errorf("cannot make the log %s: %w", path, errors.Unwrap(err))
		}
	}
}

// joinBudget has the file push out older logs, and its header say so.
func (f *file) joinBudget(limit int64, h *Header, warn func(string)) {
	f.budget = newBudget(filepath.Dir(f.Name()), limit, warn)
	_ = os.Remove(faultMark(f.Name())) // of an earlier log of the same name
	h.OmitsIdle = true
	// The claim comes before the header is written, so no run can see the permission without it.
	if claim(f.File) {
		h.PrunableAs = filepath.Base(f.Name())
	}
}

// Write counts the bytes, for the budget.
func (f *file) Write(b []byte) (int, error) {
	n, err := f.File.Write(b)
	f.written += int64(n)
	return n, err
}

func (f *file) noteFault() {
	if f.budget != nil {
		_ = os.WriteFile(faultMark(f.Name()), nil, 0o666) // without it, the log is only deleted sooner
		f.listed = false
	}
}

// unnamed makes a file that vanishes when it is closed, even by a crash.
func unnamed(dir string) *os.File {
	f, err := os.CreateTemp(dir, ".index-")
	if err != nil {
		return nil
	}
	if os.Remove(f.Name()) != nil { // Windows cannot while it is open
		f.Close()
		os.Remove(f.Name())
		return nil
	}
	return f
}

// Close closes the log and its scratch file.
func (f *file) Close() error {
	if f.scratch != nil {
		f.scratch.Close()
	}
	return f.File.Close()
}

// discard removes a file that never became a log.
func (f *file) discard() {
	f.Close()
	os.Remove(f.Name())
}

// Sync makes the content survive a power cut, and the first time the name too.
func (f *file) Sync() error {
	if !f.listed {
		if dir, err := os.Open(filepath.Dir(f.Name())); err == nil {
			_ = dir.Sync() // not every file system can
			dir.Close()
		}
		f.listed = true
	}
	return f.File.Sync()
}

func (f *file) checkRoom(n int64) error {
	if f.budget != nil {
		f.budget.makeRoom(f.written + n)
	}
	if free, known := freeSpace(f.File); known && free-n < f.reserve {
		return fmt.Errorf("its disk has %d MB free, and %d MB are kept in reserve; make room, or lower --log-reserve",
			free>>20, f.reserve>>20)
	}
	return nil
}
