package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/mcap"
)

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isLog(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, int64(len(mcap.Magic))))
	return string(start) == mcap.Magic
}

// checkOutput refuses early a file that could not be written later. Not even --force replaces a log.
func checkOutput(path string, force bool) error {
	if path == "" {
		return nil
	}
	if isLog(path) {
		return fmt.Errorf("%s is a log, and a log is never replaced; choose another name", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return atomicfile.Check(path, force)
}
