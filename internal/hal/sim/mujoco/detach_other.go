//go:build !unix

package mujoco

import "os/exec"

func detach(*exec.Cmd) {}
