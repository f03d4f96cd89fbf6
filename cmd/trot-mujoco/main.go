// Trot-mujoco gives trot MuJoCo's physics. Trot starts it when given --scene, and drives it over pipes.
package main

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -lmujoco
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <mujoco/mujoco.h>

static void warn(const char *text) { fprintf(stderr, "%s\n", text); }
static void die(const char *text) { warn(text); _exit(1); }

// By default MuJoCo writes a log file into the current folder, and it or a plug-in may print
// to standard output, which is the pipe. Returns a descriptor for the pipe that is ours alone.
static int takeOutput(void) {
	mju_user_warning = warn;
	mju_user_error = die;
	int pipe = dup(STDOUT_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	return pipe;
}
*/
import "C"

import (
	"fmt"
	"os"

	"github.com/trotrt/trot/internal/hal/sim/mujoco"
)

func main() {
	version := C.GoString(C.mj_versionString())
	if len(os.Args) != 2 || os.Args[1] != "serve" {
		fmt.Fprintf(os.Stderr, "%s (MuJoCo %s) is started by trot. Keep it beside trot or on PATH, and use:\n"+
			"  trot run POLICY --robot ROBOT --sim --scene scene.xml\n", mujoco.Program, version)
		os.Exit(2)
	}
	if C.mj_version() != C.mjVERSION_HEADER { // the layout of its structs changes between releases
		fmt.Fprintf(os.Stderr, "built for another MuJoCo than the %s that it found; build it again\n", version)
		os.Exit(2)
	}
	pipe := os.NewFile(uintptr(C.takeOutput()), "pipe")
	if err := mujoco.Serve(os.Stdin, pipe, load); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
