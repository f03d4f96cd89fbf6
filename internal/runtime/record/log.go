package record

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing/fstest"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/mcap"
	"github.com/trotrt/trot/internal/safetext"
)

// maxListed bounds the gaps and the damaged places that a Condition lists.
const maxListed = 100

// Log reads a log from its start, in memory that does not grow with its length.
type Log struct {
	Header
	Condition
	// Size is the file's, in bytes.
	Size int64

	file     io.ReaderAt
	reader   *mcap.Reader
	models   []fstest.MapFS // by policy
	layout   *layout
	tick     Tick
	next     int64 // the index that the next tick should have
	snapshot snapshot
	// busy is set while missing ticks cannot be idle ones that were left out: after an armed tick, or damage.
	busy bool
}

// Condition is what reading has found so far.
type Condition struct {
	// Cut reports that the log was never closed: by a crash, a power cut or a partial copy, or because it is still
	// being written.
	Cut bool
	// End is nil unless the log was closed.
	End *End
	// Lost counts the ticks that the log lacks, in all its gaps; Gaps lists the first of those.
	Lost int64
	Gaps []Gap
	// Omitted counts the idle ticks that were left out on purpose. They are no part of Lost.
	Omitted int64
	// Damage lists the first places where the file is not as it was written.
	Damage []string
}

// Gap is a stretch of ticks that a slow disk, or damage, has lost.
type Gap struct {
	First int64 `json:"first_tick"`
	Count int64 `json:"ticks"`
}

// Open reads a log as far as its first tick. Errors name the file.
func Open(path string) (*Log, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not an ordinary file; expected a log", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	l, err := Read(f, info.Size())
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

// Read is Open for the first size bytes of any file.
func Read(file io.ReaderAt, size int64) (l *Log, err error) {
	l = &Log{file: file, Size: size, snapshot: snapshot{tick: -1}}
	err = l.readHeader()
	if err == nil {
		err = l.readModels()
	}
	switch {
	case size == 0:
		return nil, errors.New("the file is empty")
	case errors.Is(err, mcap.ErrNotMCAP):
		return nil, fmt.Errorf("%w; expected a log that `trot run` recorded", err)
	case errors.Is(err, mcap.ErrCut):
		return nil, errors.New("the log is cut off before its first tick")
	case err != nil:
		return nil, err
	}
	l.layout = newLayout(&l.Header)
	l.tick = l.layout.blankTick()
	return l, nil
}

func (l *Log) readHeader() (err error) {
	if l.reader, err = mcap.NewReader(l.file, l.Size); err != nil {
		return err
	}
	text, err := l.attachment(headerName)
	if by := l.reader.Library; err != nil && by != "" && !strings.HasPrefix(by, library) {
		return fmt.Errorf("it is an MCAP file that %.60q wrote; expected a log as Trot recorded it", by)
	}
	if err != nil {
		return err
	}

	// A newer format may not parse, but its number will have.
	err = json.Unmarshal(text, &l.Header)
	if l.Format > Format || l.Format < 1 && err == nil {
		return fmt.Errorf("the log has format %d, and this version reads formats up to %d; "+
			"use the version that recorded it, or a later one", l.Format, Format)
	}
	if err == nil {
		err = l.Robot.Validate()
	}
	if err == nil && (len(l.Policies) == 0 || l.Period <= 0) {
		err = errors.New("it has no policy or no period")
	}
	if err != nil {
		return fmt.Errorf("%s in the log: %w", headerName, err)
	}
	return nil
}

func (l *Log) readModels() error {
	for i, p := range l.Policies {
		l.models = append(l.models, fstest.MapFS{})
		for _, name := range p.Files {
			data, err := l.attachment(fileName(i, name))
			if err != nil {
				return err
			}
			l.models[i][name] = &fstest.MapFile{Data: data}
		}
	}
	return nil
}

func (l *Log) attachment(name string) ([]byte, error) {
	record, err := l.reader.Next()
	if errors.Is(err, io.EOF) || err == nil && record.Name != name {
		err = fmt.Errorf("it is an MCAP file, but not as Trot recorded it: %s is not where it belongs", name)
	}
	return record.Data, err
}

// Config rebuilds the recorded controller's configuration from the log alone.
func (l *Log) Config() (control.Config, error) {
	cfg := control.Config{Robot: l.Robot, Limits: l.Limits}
	for i, recorded := range l.Policies {
		p, err := policy.New(recorded.Spec, l.models[i])
		if err != nil {
			return cfg, safetext.Errorf("the log's policy %s: %w", recorded.Spec.Name, err)
		}
		cfg.Policies = append(cfg.Policies, p)
	}
	return cfg, nil
}

// Each shows visit every sound tick, which lasts until it returns, and stops at its error.
// A cut, a gap or damage is no error: it goes into the Condition.
func (l *Log) Each(visit func(*Tick) error) error {
	for {
		record, err := l.reader.Next()
		isTick := false
		if err == nil {
			isTick, err = l.decode(record)
		}
		damage, damaged := errors.AsType[*mcap.Damage](err)
		switch {
		case isTick:
			if err := visit(&l.tick); err != nil {
				return err
			}
		case damaged:
			l.busy = true
			if len(l.Damage) < maxListed {
				l.Damage = append(l.Damage, damage.Error())
			}
		case errors.Is(err, io.EOF), errors.Is(err, mcap.ErrCut):
			l.Cut = errors.Is(err, mcap.ErrCut)
			return nil
		case err != nil:
			return err
		}
	}
}

// decode takes one record. Whatever is wrong with it is an mcap.Damage.
func (l *Log) decode(r mcap.Record) (isTick bool, err error) {
	l.layout.Decode(r.Data)
	switch {
	case r.Unchecked && !hasRightSum(r.Data):
		err = errors.New("a message's checksum is wrong")
	case r.Channel == tickChannel:
		isTick = true
		err = l.decodeTick()
	case r.Channel == snapshotChannel:
		err = l.decodeSnapshot()
	case r.Name == endName:
		err = l.decodeEnd(r.Data)
	case r.Channel != 0:
		err = errors.New("a message is on no known channel")
	}
	if err != nil {
		return false, &mcap.Damage{Offset: r.Offset, What: err.Error()}
	}
	return isTick, nil
}

func hasRightSum(message []byte) bool {
	sumAt := len(message) - sumSize
	return sumAt >= 0 && messageSum(message) == binary.LittleEndian.Uint32(message[sumAt:])
}

func (l *Log) decodeTick() error {
	c, t := &l.layout.CDR, &l.tick
	l.layout.tick(c, t)
	if err := c.Err(); err != nil {
		return err
	}
	if t.Index < l.next || t.Out.Policy < 0 || t.Out.Policy >= len(l.Policies) {
		return errors.New("a tick is out of order, or names no policy")
	}
	t.Omitted = l.omittedBefore(t)
	t.Lost = l.skipTo(t.Index)
	l.next++
	t.Snapshot = nil
	if l.snapshot.tick == t.Index {
		t.Snapshot = l.snapshot.state
	}
	return nil
}

func (l *Log) decodeSnapshot() error {
	c := &l.layout.CDR
	visitSnapshot(c, &l.snapshot)
	if c.Err() != nil {
		l.snapshot.tick = -1
	}
	return c.Err()
}

func (l *Log) decodeEnd(text []byte) error {
	end := new(End)
	if err := json.Unmarshal(text, end); err != nil {
		return err
	}
	l.End = end
	if end.Stopped == "" {
		l.skipTo(end.Ticks)
	}
	return nil
}

// omittedBefore passes over the idle ticks that were left out before a tick, whose Lost is still as it was recorded.
func (l *Log) omittedBefore(t *Tick) (omitted int64) {
	if l.OmitsIdle && !l.busy && t.Lost >= 0 {
		omitted = max(t.Index-l.next-t.Lost, 0)
	}
	l.busy = !canIdle(t.Out.Mode)
	l.Omitted += omitted
	l.next += omitted
	return omitted
}

// skipTo notes the gap, if there is one, before the tick of that index.
func (l *Log) skipTo(index int64) (lost int64) {
	if index <= l.next {
		return 0
	}
	lost = index - l.next
	if len(l.Gaps) < maxListed {
		l.Gaps = append(l.Gaps, Gap{First: l.next, Count: lost})
	}
	l.Lost += lost
	l.next = index
	return lost
}

// Offset is how many of the file's bytes have been read.
func (l *Log) Offset() int64 { return l.reader.Offset() }

// Again returns another reader of the same bytes, at the start. Only the first needs closing.
func (l *Log) Again() (*Log, error) { return Read(l.file, l.Size) }

// Close closes the file that Open opened.
func (l *Log) Close() error {
	if c, ok := l.file.(io.Closer); ok {
		return c.Close()
	}
	return nil
}
