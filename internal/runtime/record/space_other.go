//go:build !linux && !darwin

package record

import "os"

func freeSpace(*os.File) (free int64, known bool) { return 0, false }
