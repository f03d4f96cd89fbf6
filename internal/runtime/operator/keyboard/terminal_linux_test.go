package keyboard

import (
	"bufio"
	"os"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/trotrt/trot/internal/must"
)

func openPTY(t *testing.T) (user, program *os.File) {
	user, program, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { user.Close(); program.Close() })
	return user, program
}

func TestListeningDoesNotAllocate(t *testing.T) {
	user, program := openPTY(t)
	b := newBench()
	l := NewListener(program, b.keys)
	defer l.Close()
	l.step()
	b.keys.Level = [3]float32{0.1}
	reply := []byte("\x1b[12;31R")
	allocations := testing.AllocsPerRun(20, func() {
		b.now += askEvery
		must.Get(user.Write(reply))
		l.step()
	})
	if allocations != 0 || !b.keys.holding() {
		t.Errorf("%g allocations, and the level is %v", allocations, b.keys.Level)
	}

	user.Close()
	l.step()
	if l.Heard() || b.keys.holding() {
		t.Errorf("a closed terminal is still heard, or holds %v", b.keys.Level)
	}
}

func TestATerminalThatIsOpenOnlyForReadingIsAskedToo(t *testing.T) {
	user, program := openPTY(t)
	readOnly := must.Get(os.OpenFile(program.Name(), os.O_RDONLY|syscall.O_NOCTTY, 0))
	defer readOnly.Close()
	must.Get(writerTo(readOnly).Write(cursorQuery))
	must.Get(program.WriteString("n")) // so that the read ends either way
	if got, err := bufio.NewReader(user).ReadString('n'); got != string(cursorQuery) {
		t.Errorf("the terminal got %q, %v", got, err)
	}
}
