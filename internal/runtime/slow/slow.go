// Package slow runs a controller's slow networks beside the tick, each on a thread of lower priority.
// It changes no result: all that the controller learns of it is which network is late.
package slow

import (
	"runtime"
	"sync/atomic"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/spawn"
	"github.com/trotrt/trot/model"
)

// Workers is a loop.Operator and a loop.Observer. Its methods belong to the loop's goroutine.
type Workers struct {
	byPolicy [][]*worker
	all      []*worker
	active   int
}

// worker runs one network. Its session is the thread's from a wake until finished is set, and else the tick's.
type worker struct {
	network  *policy.SlowNetwork
	session  *model.Session
	wake     chan struct{}
	busy     bool
	finished atomic.Bool
}

// New returns the workers for a controller with so many policies, or nil if none has a slow network.
func New(c *control.Controller, policies int) *Workers {
	ws := &Workers{byPolicy: make([][]*worker, policies)}
	for i := range policies {
		for _, network := range c.SlowNetworks(i) {
			w := &worker{network: network, session: network.NewSession(), wake: make(chan struct{}, 1)}
			ws.byPolicy[i], ws.all = append(ws.byPolicy[i], w), append(ws.all, w)
		}
	}
	if ws.all == nil {
		return nil
	}
	return ws
}

// Start begins the threads. stop waits for the runs in progress, after which Start may be called again.
func (ws *Workers) Start() (stop func()) {
	var ended []<-chan struct{}
	for _, w := range ws.all {
		ended = append(ended, spawn.Go(w.serve))
	}
	return func() {
		for i, w := range ws.all {
			close(w.wake)
			<-ended[i]
			w.wake = make(chan struct{}, 1)
		}
	}
}

func (w *worker) serve() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// The priority is low only for the arithmetic. Waiting takes locks that the tick needs too.
	background := realtime.NewBackground()
	for range w.wake {
		background.Run(w.session.Run)
		w.finished.Store(true)
	}
}

// Poll hands in what has been finished, and tells the controller what has not.
func (ws *Workers) Poll(in *control.Input) {
	in.LateNetworks = 0
	for _, w := range ws.byPolicy[ws.active] {
		w.handIn()
		in.LateNetworks |= w.network.Late()
	}
}

func (w *worker) handIn() {
	if w.finished.Swap(false) {
		w.network.Give(w.session)
		w.busy = false
	}
}

// Observe starts the runs that the tick has begun. The command is out by now, so waking a thread delays nothing.
func (ws *Workers) Observe(t *loop.Tick) {
	ws.active = t.Out.Policy
	for _, w := range ws.byPolicy[ws.active] {
		w.handIn()
		if !w.busy && w.network.Take(w.session) {
			w.busy = true
			w.wake <- struct{}{} // it has room, since the worker was idle
		}
	}
}
