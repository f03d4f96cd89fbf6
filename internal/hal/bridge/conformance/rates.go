package conformance

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

// fallBackTime allows a device's clock the same error as its watchdog, and more.
const fallBackTime = wire.FallBackAfter + lagTime

// query asks as a host does: an offer comes before the info, or not at all.
func (b *bench) query() {
	b.send(wire.KindQuery, nil)
	b.seq-- // the two share a number
	b.send(wire.KindHello, nil)
	deadline := b.clk.Now() + replyTime
	f, ok := b.await(deadline)
	if ok && f.Kind == wire.KindOffer && b.offered.Decode(f.Payload) != nil {
		b.failf("a query was answered with %d bytes, which are no offer", len(f.Payload))
	}
	if ok && f.Kind != wire.KindInfo {
		_, ok = b.await(deadline)
	}
	if !ok {
		b.failf("a hello that came straight after a query, of kind 06, was not answered")
	}
}

// offers reports whether the device has offered what a check is of.
func (b *bench) offers(t traits) bool {
	return (t&ofRates == 0 || len(b.offered.Bauds) > 0) && (t&ofShort == 0 || b.offered.ShortCommands)
}

func (b *bench) expectEcho(after string, size int) {
	payload := make([]byte, size)
	for i := range payload {
		payload[i] = byte(i)
	}
	if f := b.ask(after, wire.KindEcho, payload); f.Kind != wire.KindEchoed || !bytes.Equal(f.Payload, payload) {
		b.failf("after %s, an echo of %d bytes did not come back as it was sent", after, size)
	}
}

func echo(b *bench) {
	b.expectEcho("a poll", 0)
	b.expectEcho("an empty echo", wire.MaxEcho)
	b.expectCounted(badFrame{"an echo that is a byte too long", func() []byte {
		return b.frame(wire.KindEcho, make([]byte, wire.MaxEcho+1))
	}})
}

// usableBauds are the offered rates that the robot's file and the adapter allow. With none, the check is unjudged.
func (b *bench) usableBauds() (bauds []int) {
	for _, baud := range b.offered.Bauds {
		allowed := baud > b.baud() && (b.config.MaxBaud == 0 || baud <= b.config.MaxBaud)
		if allowed && port.SetBaud(b.conn, baud) == nil {
			bauds = append(bauds, baud)
			b.setBaud(b.baud())
		}
	}
	if bauds == nil {
		b.stop(unjudged("the adapter or max_baud allows none of the faster rates that the device offers"))
	}
	return bauds
}

// setBaud acts even after an error, so that the line is never left at a raised rate.
func (b *bench) setBaud(baud int) { b.stop(port.SetBaud(b.conn, baud)) }

// askToSwitch leaves this end at the old rate.
func (b *bench) askToSwitch(baud int) {
	what, payload := fmt.Sprintf("a switch to %d baud", baud), wire.AppendBaud(nil, baud)
	if f := b.ask(what, wire.KindSwitch, payload); f.Kind != wire.KindSwitched || !bytes.Equal(f.Payload, payload) {
		b.failf("%s was answered with kind %02x and % x; expected 87 and that rate", what, byte(f.Kind), f.Payload)
	}
}

// raise takes both ends to a faster rate.
func (b *bench) raise(baud int) {
	start := b.clk.Now()
	b.askToSwitch(baud)
	b.setBaud(baud)
	b.sleep(wire.SwitchTime)
	if b.clk.Now()-start >= wire.FallBackAfter-lagTime {
		b.stop(errStalled)
	}
	b.expectEcho(fmt.Sprintf("a switch to %d baud (if the line cannot carry that, lower max_baud)", baud), wire.MaxEcho)
}

// findAgain says hello at the starting rate, as a new host does. It keeps the check's first error.
func (b *bench) findAgain() {
	first := b.err
	b.err = nil
	b.setBaud(b.baud())
	if _, ok := b.askUntilAnswered(func() { b.send(wire.KindHello, nil) }, retryPeriod); !ok {
		b.failf("hellos at the starting rate did not bring the device back to it in %v", openTime)
	}
	if first != nil {
		b.err = first
	}
}

func switchRates(b *bench) {
	unoffered := slices.Max(b.offered.Bauds) + 1
	b.expectCounted(badFrame{"a switch to a rate that is not offered", func() []byte {
		return b.frame(wire.KindSwitch, wire.AppendBaud(nil, unoffered))
	}})
	b.expectCounted(badFrame{"a switch with no rate", func() []byte { return b.frame(wire.KindSwitch, nil) }})
	for _, baud := range b.usableBauds() {
		b.raise(baud)
		b.sleep(fallBackTime)
		b.poll(fmt.Sprintf("a silence at %d baud, which must keep the rate", baud))
		b.askToSwitch(0)
		b.setBaud(b.baud())
		b.sleep(wire.SwitchTime)
		b.poll("a switch back to the starting rate")
		if b.err != nil {
			b.findAgain()
			return
		}
	}
}

func fallBack(b *bench) {
	bauds := b.usableBauds()
	if bauds == nil {
		return
	}
	defer b.findAgain()
	b.askToSwitch(slices.Min(bauds))
	b.sleep(fallBackTime)
	b.poll("a switch that the host did not follow")

	b.raise(slices.Min(bauds))
	b.setBaud(b.baud())
	b.send(wire.KindHello, nil) // which is garbage to a UART, though a USB device may answer it
	b.sleep(fallBackTime)
	b.send(wire.KindPoll, nil)
	if _, ok := b.await(b.clk.Now() + replyTime); !ok {
		b.failf("%v after a hello at the starting rate, the device was not back at that rate", fallBackTime)
	}
}
