package record

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/spawn"
)

const (
	// The ring rides out a disk that stalls for this long, as SD cards do, if that fits in maxRing.
	ringTime = 10 * time.Second
	maxRing  = 8 << 20
	// A replay can resume at each snapshot.
	snapshotTime = time.Second
	// A hung disk must not keep the program from exiting.
	closeTimeout = 15 * time.Second
	// Room for a tick's fixed fields, for each joint, and for the texts of its faults.
	fixedSize, jointSize, textSize = 400, 41, 16 << 10
)

// Options say where a log goes.
type Options struct {
	// Path names the file, which must not exist. If it is empty, the log gets a new name in Dir,
	// which is made if need be.
	Path, Dir string
	// Reserve is the free space in bytes at which recording stops; 0 means DefaultReserve.
	Reserve int64
	// Budget, unless 0, is the most bytes that the logs written to Dir under a budget should take: the oldest
	// are deleted. Most of the idle time is then left out of this log. It does not apply to a Path.
	Budget int64
}

// DefaultReserve leaves the rest of the system room to work.
const DefaultReserve = 100 << 20

// Recorder is the loop.Observer that writes a log.
type Recorder struct {
	// Path is the log's file.
	Path string

	controller *control.Controller
	place      func() [3]float32                       // or nil
	truth      func() (velocity [3]float32, down bool) // or nil
	ring       *ring
	writer     *writer
	// waitsForRoom makes the tick wait for room, which is for virtual time alone: there the loop outruns any disk.
	waitsForRoom bool

	layout       *layout
	tick         Tick
	start        time.Duration
	snapshot     snapshot
	nextSnapshot time.Duration
	buffer       []byte
	counts       counts
	idle         *idleWatch // nil if every tick is kept
}

// counts are the tick's, for the writer to read.
type counts struct {
	ticks, lost atomic.Int64
	faulted     atomic.Bool // or sat down by itself
}

// Subject is the run that is recorded.
type Subject struct {
	// Controller was made from Config, and has not been stepped.
	Config     control.Config
	Controller *control.Controller
	// These go into the Header.
	Simulated, VirtualTime, NoPolicy bool
	// Terrain does too, and may be nil. With one, Place tells where the base is on it.
	Terrain *Terrain
	Place   func() [3]float32
	// Truth, which may be nil, gives the fields of each tick's Truth.
	Truth func() (velocity [3]float32, down bool)
	// Warn hears of trouble with the disk, off the tick.
	Warn func(string)
}

// Start begins a log. Show the Recorder every tick, and then close it.
func Start(s Subject, o Options) (*Recorder, error) {
	f, err := create(o, s.Config.Robot.Name)
	if err != nil {
		return nil, err
	}
	h := newHeader(&s)
	if o.Budget > 0 && o.Path == "" {
		f.joinBudget(o.Budget, &h, s.Warn)
	}
	r, err := start(&s, h, f, f.Name())
	if err != nil {
		f.discard()
		return nil, fmt.Errorf("cannot write the log %s: %w", f.Name(), err)
	}
	return r, nil
}

func start(s *Subject, h Header, d disk, path string) (*Recorder, error) {
	c := s.Controller
	tickSize := sizeOfTick(&s.Config, &h)
	stateSize := c.MaxStateSize()
	largest := max(tickSize+textSize, stateSize+fixedSize)
	wanted := int64(ringTime/h.Period)*int64(tickSize) + int64(ringTime/snapshotTime)*int64(stateSize)
	ringSize := max(int(min(wanted, maxRing)), 4*largest) // even past maxRing, it must hold a few messages

	r := &Recorder{
		Path:         path,
		controller:   c,
		place:        s.Place,
		truth:        s.Truth,
		ring:         newRing(ringSize),
		waitsForRoom: h.VirtualTime,
		layout:       newLayout(&h),
		snapshot:     snapshot{state: make([]byte, 0, stateSize)},
		nextSnapshot: snapshotTime,
		buffer:       make([]byte, 0, largest),
	}
	if h.OmitsIdle {
		r.idle = new(idleWatch)
	}
	var err error
	if r.writer, err = newWriter(r, d, &h, s); err != nil {
		return nil, err
	}
	spawn.Go(r.writer.run)
	return r, nil
}

// Close ends the log with the run's summary, which is stored as JSON.
func (r *Recorder) Close(summary any) { r.writer.close(summary) }

// sizeOfTick bounds a tick's message, but for the texts of its faults.
func sizeOfTick(cfg *control.Config, h *Header) int {
	values := 0
	for _, p := range cfg.Policies {
		spec, slots := p.Spec(), p.Layout()
		last := slots[len(slots)-1]
		values = max(values, last.Start+last.Len+len(spec.Commands)+len(spec.Joints))
	}
	for _, e := range h.Externals {
		values += e.Size + 4 // with its age, its length and padding
	}
	return fixedSize + jointSize*len(h.Robot.Joints) + 4*(values+len(h.Extras))
}

// Observe copies a tick into the ring. If that is full, the tick is lost, and the next that fits says so.
func (r *Recorder) Observe(t *loop.Tick) {
	r.tick.Index = r.counts.ticks.Add(1) - 1
	if r.tick.Index == 0 {
		r.start = t.In.Time
	}
	if r.writer.stopped.Load() {
		return
	}

	r.tick.Tick = *t
	r.tick.Elapsed = t.In.Time - r.start
	if r.place != nil {
		r.tick.Place = r.place()
	}
	if r.truth != nil {
		r.tick.Truth.Velocity, r.tick.Truth.Down = r.truth()
	}
	if t.Out.Fault.Code != control.FaultNone || t.Out.Rules&control.RuleSitDown != 0 {
		r.counts.faulted.Store(true)
	}
	var flags uint16
	if r.idle != nil && r.idle.idle(&r.tick) {
		flags = idleFlag
	}

	c := &r.layout.CDR
	c.Encode(r.buffer)
	r.layout.tick(c, &r.tick)
	if !r.push(tickChannel|flags, c.Encoded()) {
		r.counts.lost.Add(1)
		r.tick.Lost++
		r.nextSnapshot = 0 // a replay needs one to resume after the gap
		return
	}
	r.tick.Lost = 0
	if r.tick.Elapsed >= r.nextSnapshot {
		r.pushSnapshot(flags)
	}
}

// pushSnapshot records the controller's state before the next tick.
func (r *Recorder) pushSnapshot(flags uint16) {
	r.snapshot.tick = r.tick.Index + 1
	r.snapshot.state = r.controller.AppendState(r.snapshot.state[:0])
	c := &r.layout.CDR
	c.Encode(r.buffer)
	visitSnapshot(c, &r.snapshot)
	if r.push(snapshotChannel|flags, c.Encoded()) {
		r.nextSnapshot = r.tick.Elapsed + snapshotTime
	}
}

func (r *Recorder) push(channel uint16, message []byte) bool {
	for !r.ring.push(channel, r.tick.Elapsed, message) {
		if !r.waitsForRoom || entryHead+len(message) > len(r.ring.bytes) || !r.writer.makeRoom() {
			return false
		}
	}
	return true
}

// Stopped says why recording has stopped for good, or is "" while it goes on. Any goroutine may ask.
func (r *Recorder) Stopped() string {
	if problem := r.writer.problem.Load(); problem != nil {
		return *problem
	}
	return ""
}

// Problem says why the log lacks some of the run, or is "" if it is whole. Ask after Close.
func (r *Recorder) Problem() string {
	if why := r.Stopped(); why != "" {
		return why
	}
	if lost := r.counts.lost.Load(); lost > 0 {
		return fmt.Sprintf("the disk was too slow for %d ticks", lost)
	}
	return ""
}
