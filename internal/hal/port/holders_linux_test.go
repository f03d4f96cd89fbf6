package port

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

// hold starts a process that has the files open until the test ends.
func hold(t *testing.T, files ...*os.File) (pid int) {
	cmd := exec.Command(testenv.Tool(t, "sleep"), "600")
	cmd.ExtraFiles = files
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd.Process.Pid
}

func TestOpeningNamesOthersThatHaveThePortButNotItsServer(t *testing.T) {
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer master.Close()
	defer slave.Close()
	link := t.TempDir() + "/robot"
	if err := os.Symlink(slave.Name(), link); err != nil {
		t.Fatal(err)
	}
	hold(t, master, slave)
	intruder := hold(t, slave)

	var warnings []string
	must.Get(Serial(link, 921600, func(w string) { warnings = append(warnings, w) })()).Close()
	if len(warnings) != 1 || !strings.Contains(warnings[0], fmt.Sprintf("process %d (", intruder)) {
		t.Errorf("got %q, want process %d alone", warnings, intruder)
	}
}
