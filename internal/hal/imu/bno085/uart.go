package bno085

import (
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
)

// Baud is the only rate of the chip's UART.
const Baud = 3_000_000

const (
	// byteGap keeps bytes apart even through USB, which joins those of one millisecond. The chip needs 100 µs.
	byteGap = time.Millisecond
	// roomTimeout is how long the answer to the question of room is waited for, before that is asked again.
	roomTimeout = 40 * time.Millisecond
	// idleWait bounds a read while there is nothing to write.
	idleWait = 4 * time.Millisecond
	// maxReads bounds a poll, and still empties a port's buffer.
	maxReads = 8
)

var roomQuestion = appendFrame(nil, protocolRoom, nil)

// uart is a link that asks for room before each packet, and writes a byte at a time.
type uart struct {
	conn     port.Conn
	clk      clock.Clock
	deframer deframer
	in       [1024]byte
	// idleAt is when the port was last seen empty, and so the earliest that what is in it can have come.
	idleAt time.Duration

	// frame waits for room. writing is what is left of it, or of the question.
	frame, writing    []byte
	buffer            [3 + 2*(headerSize+featureSize)]byte
	nextByte, nextAsk time.Duration
}

func (u *uart) send(packet []byte) {
	u.frame = appendFrame(u.buffer[:0], protocolPacket, packet)
	u.nextAsk = 0
}

func (u *uart) sending() bool { return len(u.frame)+len(u.writing) > 0 }

// writable lets a packet that still waits for room give way to the next.
func (u *uart) writable() bool { return len(u.writing) == 0 }

func (u *uart) poll(mayWait bool, take packetFunc) error {
	now := u.clk.Now()
	if err := u.write(now); errors.Is(err, hal.ErrDisconnected) {
		return err
	}
	var deadline time.Duration
	if mayWait && u.sending() {
		deadline = now + byteGap
	} else if mayWait {
		deadline = now + idleWait
	}
	for range maxReads {
		n, err := u.conn.Read(u.in[:], deadline)
		if errors.Is(err, hal.ErrDisconnected) {
			return err
		}
		now = u.clk.Now()
		// After a stall of ours the bytes may be of any age since, and must not pass for new.
		at := now
		if now-u.idleAt > 2*idleWait {
			at = u.idleAt
		}
		u.feed(u.in[:n], at, take)
		if n < len(u.in) {
			break
		}
		deadline = 0
	}
	u.idleAt = now
	return nil
}

// write sends one more byte, if one is due.
func (u *uart) write(now time.Duration) error {
	if len(u.writing) == 0 && len(u.frame) > 0 && now >= u.nextAsk {
		u.writing = roomQuestion
		u.nextAsk = now + roomTimeout
	}
	if len(u.writing) == 0 || now < u.nextByte {
		return nil
	}
	err := u.conn.Write(u.writing[:1], 0)
	u.writing = u.writing[1:]
	u.nextByte = u.clk.Now() + byteGap
	return err
}

func (u *uart) feed(in []byte, at time.Duration, take packetFunc) {
	for _, b := range in {
		frame := u.deframer.add(b)
		if len(u.frame) > 0 && len(u.writing) == 0 && framedRoom(frame) >= len(u.frame) {
			u.writing, u.frame = u.frame, nil
		}
		if channel, body := framedPacket(frame); body != nil {
			take(channel, body, at)
		}
	}
}

func (u *uart) ifSilent() string {
	return fmt.Sprintf("check its power and wiring, that PS1 is high and PS0 low, "+
		"and that the adapter can do %d baud", Baud)
}

func (u *uart) Close() error { return u.conn.Close() }

// identifyTimeout covers the question of room, the request and the answer, through a slow adapter.
const identifyTimeout = 120 * time.Millisecond

// Identify asks whether a chip is on a line at Baud. It changes nothing in the chip.
func Identify(conn port.Conn, clk clock.Clock) (product Product, found bool) {
	u := &uart{conn: conn, clk: clk}
	u.send(new(sequences).appendPacket(nil, productRequest))
	take := func(channel byte, body []byte, _ time.Duration) {
		report, _ := cutReport(body, &controlSizes)
		if !found && channel == channelControl && report != nil && report[0] == idProductAnswer {
			product, found = decodeProduct(report), true
		}
	}
	for end := clk.Now() + identifyTimeout; !found && clk.Now() < end; {
		if u.poll(true, take) != nil {
			break
		}
	}
	return product, found
}
