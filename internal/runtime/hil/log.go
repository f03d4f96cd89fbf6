package hil

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

// record logs the run in a temporary folder, so that a run that passes leaves nothing behind.
func (r *Runner) record(run *session.Session) (path string, err error) {
	if r.Logs == "" {
		return "", nil
	}
	dir, err := os.MkdirTemp("", "trot-hil-")
	if err != nil {
		return "", fmt.Errorf("no place for the run's log: %w", err)
	}
	path = filepath.Join(dir, "run.mcap")
	_, err = run.Record(record.Options{Path: path})
	return path, err
}

// keepLog moves a failure's log to a new name among the logs, and deletes any other.
func (r *Runner) keepLog(temporary string, result *Result) (kept string) {
	if temporary == "" {
		return ""
	}
	if _, err := os.Stat(temporary); err == nil && result.Bad() {
		name := filepath.Base(result.Scenario)
		stem := fmt.Sprintf("%s-seed%d", strings.TrimSuffix(name, filepath.Ext(name)), result.Seed)
		if kept, err = copyAsNew(temporary, r.Logs, stem); err != nil {
			result.Reasons = append(result.Reasons, fmt.Sprintf("the log stays where it was recorded: %v", err))
			return temporary
		}
	}
	_ = os.RemoveAll(filepath.Dir(temporary)) // the system clears what is left
	return kept
}

// copyAsNew copies a log to stem.mcap in dir, or if that exists to stem-2.mcap, and so on.
func copyAsNew(source, dir, stem string) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	name := stem
	for n := 2; ; n++ {
		path := filepath.Join(dir, name+".mcap")
		err := atomicfile.Write(path, false, func(w io.Writer) error {
			f, err := os.Open(source)
			if err != nil {
				return err
			}
			defer f.Close()
			_, err = io.Copy(w, f)
			return err
		})
		if !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		name = fmt.Sprintf("%s-%d", stem, n)
	}
}
