//go:build !linux && !darwin

package record

import (
	"os"
	"runtime"
)

// Windows needs no lock, as it refuses to delete a file that is open. Elsewhere no log is ever deleted.
const openFilesStay = runtime.GOOS == "windows"

func claim(*os.File) bool { return openFilesStay }

func beingWritten(string) bool { return !openFilesStay }
