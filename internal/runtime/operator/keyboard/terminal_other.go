//go:build !unix

package keyboard

func background(int) bool { return false }
