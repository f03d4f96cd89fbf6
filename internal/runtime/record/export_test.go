package record

import (
	"bytes"
)

// Disk is a file in memory, whose troubles a test decides.
type Disk struct {
	bytes.Buffer
	// OnWrite and OnSync, if set, may wait or fail. Room is what is left above the reserve.
	OnWrite, OnSync func() error
	Room            int64
	OmitIdle        bool
}

func call(f func() error) error {
	if f == nil {
		return nil
	}
	return f()
}

func (d *Disk) Write(b []byte) (int, error) {
	if err := call(d.OnWrite); err != nil {
		return 0, err
	}
	return d.Buffer.Write(b)
}

func (d *Disk) Sync() error  { return call(d.OnSync) }
func (d *Disk) Close() error { return nil }

func (d *Disk) noteFault() {}

func (d *Disk) checkRoom(n int64) error {
	if d.Room > 0 && int64(d.Len())+n > d.Room {
		return bytes.ErrTooLarge
	}
	return nil
}

func StartOnDisk(s Subject, d *Disk) (*Recorder, error) {
	h := newHeader(&s)
	h.OmitsIdle = d.OmitIdle
	return start(&s, h, d, "test.mcap")
}

// Drain waits until the ring is empty.
func (r *Recorder) Drain() { r.writer.makeRoom() }

var Identifiers = identifiers
