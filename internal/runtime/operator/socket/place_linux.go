package socket

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// pathVariable names the environment variable that replaces every default place.
	pathVariable = "TROT_SOCKET"

	fileName = "control.sock"

	// maxRuns may share one default place.
	maxRuns = 9
)

// serviceFolder is the RuntimeDirectory of the packaged unit.
var serviceFolder = "/run/trot"

// ownFolders lists where this user's socket may be, the preferred first.
// A runtime started by cron lacks the variables that a login has, so a client tries them all.
func ownFolders() (folders []string) {
	if service := filepath.SplitList(os.Getenv("RUNTIME_DIRECTORY")); len(service) > 0 {
		folders = append(folders, service[0])
	}
	// su keeps the variable of the user who called it.
	if login := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(login) && checkFolder(login) == nil {
		folders = append(folders, filepath.Join(login, "trot"))
	}
	return append(folders, filepath.Join(os.TempDir(), "trot-"+strconv.Itoa(os.Geteuid())))
}

// DefaultPath is where a runtime listens unless it is told otherwise. It makes the folder.
func DefaultPath() (string, error) {
	if path := os.Getenv(pathVariable); path != "" {
		return path, nil
	}
	folder := ownFolders()[0]
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return filepath.Join(folder, fileName), checkFolder(folder)
}

// withNeighbours lists the paths that runs take in turn at one place: control.sock, control-2.sock and so on.
func withNeighbours(first string) []string {
	extension := filepath.Ext(first)
	paths := []string{first}
	for n := 2; n <= maxRuns; n++ {
		paths = append(paths, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(first, extension), n, extension))
	}
	return paths
}

// searchPaths lists where a client looks for a runtime.
func searchPaths() (paths []string) {
	if path := os.Getenv(pathVariable); path != "" {
		return []string{path}
	}
	for _, folder := range ownFolders() {
		if err := checkFolder(folder); err == nil || errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, filepath.Join(folder, fileName))
		}
	}
	return append(paths, filepath.Join(serviceFolder, fileName))
}

// checkFolder refuses a folder in which another user could put a socket of their own.
func checkFolder(folder string) error {
	var info unix.Stat_t
	if err := unix.Lstat(folder, &info); err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR || info.Uid != uint32(os.Geteuid()) || info.Mode&0o022 != 0 {
		return fmt.Errorf("%s must be a folder that is yours, and that nobody else can write to", folder)
	}
	return nil
}
