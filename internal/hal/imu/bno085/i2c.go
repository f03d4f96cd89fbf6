package bno085

import (
	"io"

	"periph.io/x/conn/v3/i2c"

	"github.com/trotrt/trot/internal/clock"
)

// Address is the usual one. A pin changes it to 0x4B.
const Address = 0x4A

// maxTransfer keeps a damaged length from holding the bus for long, and is within what any adapter can read at once.
const maxTransfer = 64

// i2cLink makes plain reads and plain writes: the chip cannot take a repeated start.
type i2cLink struct {
	device    i2c.Dev
	port      io.Closer
	clk       clock.Clock
	assembler assembler
	in        [maxTransfer]byte
}

// send leaves a failure to the hub, which asks again when there is no answer.
func (l *i2cLink) send(packet []byte) { _ = l.device.Tx(packet, nil) }

func (*i2cLink) sending() bool  { return false }
func (*i2cLink) writable() bool { return true }

// poll reads one packet: its header, and then the rest. A chip with nothing to send holds the clock until it has
// something, or until the adapter gives up, so a failed read only means that there is nothing.
func (l *i2cLink) poll(mayWait bool, take packetFunc) error {
	start := l.clk.Now()
	at := start
	const mostTransfers = maxPacket/(maxTransfer-headerSize) + 2 // the header alone, and then the pieces
	for i := range mostTransfers {
		transfer := l.in[:min(headerSize+l.assembler.missing, maxTransfer)]
		if l.device.Tx(nil, transfer) != nil {
			l.assembler.missing = 0
			break
		}
		if i == 0 {
			at = l.clk.Now()
		}
		if channel, body := l.assembler.add(transfer); body != nil {
			take(channel, body, at)
			return nil
		}
		if l.assembler.missing == 0 {
			break
		}
	}
	if mayWait {
		l.clk.SleepUntil(start + pollPeriod)
	}
	return nil
}

func (*i2cLink) ifSilent() string {
	return "check its power and wiring, that PS0 and PS1 are low, and `bus` and `address` (0x4A or 0x4B) " +
		"under hardware.imu"
}

func (l *i2cLink) Close() error {
	if l.port == nil {
		return nil
	}
	return l.port.Close()
}
