package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

const (
	// A mutant has never ended once it has used this many times the CPU time of the sound code, and a little more.
	// CPU time, unlike the time of day, does not stretch on a busy machine.
	slowdown, spareTime = 10, time.Second
	// A run that is still there after this long is blocked, or the machine is. That is an error, and kills no mutant.
	blockedAfter = 10 * time.Minute
)

// fate is what the tests made of a mutant.
type fate int

const (
	passed fate = iota
	failed
	neverEnded
)

// try sets the fate of each mutant that compiles, and returns those.
func (p *pkg) try(mutants []*mutant) ([]*mutant, error) {
	mutants, err := p.wellTyped(mutants)
	if err != nil || len(mutants) == 0 {
		return nil, err
	}
	work, err := os.MkdirTemp("", "trot-mutate-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	binary, err := p.build(mutants, work)
	if err != nil {
		return nil, err
	}
	sound, err := p.test(binary, 0, blockedAfter)
	if err != nil {
		return nil, err
	}
	if sound.fate != passed {
		return nil, fmt.Errorf("the tests of %s fail with no mutant:\n%s", p.dir, &sound.output)
	}

	errs := make([]error, len(mutants))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, m := range mutants {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			r, err := p.test(binary, i+1, slowdown*sound.cpu+spareTime)
			if err != nil {
				errs[i] = fmt.Errorf("%s: %w", m.name, err)
				return
			}
			m.fate = r.fate
		})
	}
	running.Wait()
	return mutants, errors.Join(errs...)
}

// result is that of one run of the tests.
type result struct {
	fate   fate
	cpu    time.Duration
	output bytes.Buffer
}

// test runs the tests on the mutant with the given number, or on the sound code for 0.
func (p *pkg) test(binary string, number int, cpuLimit time.Duration) (*result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), blockedAfter)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, "-test.short", "-test.failfast")
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), fmt.Sprint(chooserVariable, "=", number),
		"GOMAXPROCS=1", "GOGC=400", // many short runs go side by side
		"TMPDIR="+filepath.Dir(binary), // what a crashed test leaves behind goes with the binary
	)
	r := &result{}
	if number == 0 {
		cmd.Stdout, cmd.Stderr = &r.output, &r.output
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if err := confine(cmd.Process.Pid, cpuLimit); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	err := cmd.Wait()
	state := cmd.ProcessState
	if state == nil {
		return nil, err
	}
	r.cpu = state.UserTime() + state.SystemTime()
	switch {
	case state.Success():
		r.fate = passed
	case state.Exited():
		r.fate = failed
	case r.cpu >= cpuLimit:
		r.fate = neverEnded
	default:
		return nil, fmt.Errorf("the tests were ended from outside, or were blocked for %v: %w", blockedAfter, err)
	}
	return r, nil
}
