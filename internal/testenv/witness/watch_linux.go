package witness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// roleKey, in the environment, makes any program that imports this package a witness.
const roleKey = "TROT_AS_WITNESS"

// nap is short beside Stall, and long enough to load the machine little.
const nap = 2 * time.Millisecond

func init() {
	if os.Getenv(roleKey) == "" {
		return
	}
	if err := testify(); err != nil {
		fmt.Fprintln(os.Stderr, "witness:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// testify prints a line as it begins to watch, and the longest gap between wake-ups once its input ends.
func testify() error {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	var over atomic.Bool
	var watchers sync.WaitGroup
	gaps := make([]time.Duration, allowed.Count())
	for cpu, n := 0, 0; n < len(gaps); cpu++ {
		if allowed.IsSet(cpu) {
			gap := &gaps[n]
			watchers.Go(func() { *gap = longestGap(cpu, &over) })
			n++
		}
	}
	fmt.Println("watching")
	_, err := io.Copy(io.Discard, os.Stdin)
	over.Store(true)
	watchers.Wait()
	fmt.Println(int64(slices.Max(gaps)))
	return err
}

// longestGap stays on one CPU, since a virtual machine may lose one and keep the rest.
func longestGap(cpu int, over *atomic.Bool) (longest time.Duration) {
	runtime.LockOSThread()
	var one unix.CPUSet
	one.Set(cpu)
	_ = unix.SchedSetaffinity(0, &one) // unpinned, it only excuses less
	sleep := unix.NsecToTimespec(int64(nap))
	for last := time.Now(); !over.Load(); {
		_ = unix.Nanosleep(&sleep, nil)
		now := time.Now()
		longest = max(longest, now.Sub(last))
		last = now
	}
	return longest
}

// watch calls run with a witness's process beside it, and returns the longest that the witness went without waking.
func watch(run func(witness *os.Process)) (longest time.Duration, err error) {
	cmd := exec.Command("/proc/self/exe")
	cmd.Env = []string{roleKey + "=1"}
	cmd.Stderr = os.Stderr
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	lines := bufio.NewReader(output)
	if _, err = lines.ReadString('\n'); err == nil {
		run(cmd.Process)
		input.Close()
		_, err = fmt.Fscan(lines, &longest)
	}
	return longest, errors.Join(err, cmd.Wait())
}
