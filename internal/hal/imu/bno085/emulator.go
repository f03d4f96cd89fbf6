package bno085

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
)

const (
	bootTime = 100 * time.Millisecond
	// latency is how old a measurement is when its packet is ready.
	latency = time.Millisecond
	// advertisementSize needs several reads on I2C.
	advertisementSize = 272
	// yawPerBoot turns the heading, in rad, at each start.
	yawPerBoot = 0.7
	// accelerationNoise is in m/s². The gyro and the attitude have none, as may be so at rest.
	accelerationNoise = 0.02
)

// The causes of a reset.
const causePower, causeInternal = 1, 2

// Chip emulates the chip behind either link. It starts as at power-on: every report is off, and its greeting waits.
type Chip struct {
	// Slowness, if over 1, multiplies the intervals that it grants.
	Slowness int
	// Resets counts those that the host asked for.
	Resets int

	bootedAt  time.Duration
	booting   bool
	boots     int
	cause     byte
	sensors   [3]emulatedSensor
	sequences sequences
	// outbox is packets back to back, whose sequence numbers are not yet set. greeting is how many of its bytes
	// must be read before the chip takes a request.
	outbox   []byte
	greeting int
	body     []byte

	motion chip.Motion
	felt   bool
	random *rand.Rand
}

// emulatedSensor runs only at its fastest interval times a power of two.
type emulatedSensor struct {
	id, sequence            byte
	fastest, interval, next time.Duration
}

// NewChip switches a chip on.
func NewChip() *Chip {
	c := &Chip{
		outbox: make([]byte, 0, 2*maxPacket), body: make([]byte, 0, maxPacket), random: rand.New(rand.NewPCG(8, 5)),
	}
	c.restart(-bootTime, causePower)
	return c
}

// Restart is what the chip does, unasked, when its supply dips.
func (c *Chip) Restart(now time.Duration) { c.restart(now, causePower) }

func (c *Chip) restart(now time.Duration, cause byte) {
	c.bootedAt, c.booting, c.cause = now+bootTime, true, cause
	c.boots++
	c.outbox, c.sequences = c.outbox[:0], sequences{}
	c.sensors = [...]emulatedSensor{
		{id: idGyro, fastest: 2 * time.Millisecond},
		{id: idGameRotation, fastest: 2500 * time.Microsecond},
		{id: idAcceleration, fastest: 2 * time.Millisecond},
	}
}

// Measuring reports whether any report is on.
func (c *Chip) Measuring() bool {
	return c.sensors[0].interval+c.sensors[1].interval+c.sensors[2].interval > 0
}

// Feel gives the chip its true motion.
func (c *Chip) Feel(m chip.Motion) {
	noise := geom.Vec{X: c.random.NormFloat64(), Y: c.random.NormFloat64(), Z: c.random.NormFloat64()}
	m.Acceleration = m.Acceleration.Add(noise.Scale(accelerationNoise))
	c.motion, c.felt = m, true
}

// advance queues what is due. Reports that fall due together share a packet.
func (c *Chip) advance(now time.Duration) {
	if c.booting && now >= c.bootedAt {
		c.greet()
	}
	body := le.AppendUint32(append(c.body[:0], idTimeBase), uint32(latency/timeUnit))
	empty := len(body)
	for i := range c.sensors {
		if s := &c.sensors[i]; c.felt && s.interval > 0 && now >= s.next {
			s.next += (now-s.next)/s.interval*s.interval + s.interval // reports that were missed are skipped
			body = c.appendReport(body, s)
		}
	}
	if len(body) > empty {
		c.queue(channelReports, body)
	}
}

func (c *Chip) greet() {
	c.booting = false
	advertisement := c.body[:advertisementSize]
	for i := range advertisement {
		advertisement[i] = byte(i)
	}
	c.queue(channelTransport, advertisement)
	c.greeting = len(c.outbox)
	c.queue(channelReset, []byte{resetByte})
	const unaskedInitialisation = 0x84
	c.queue(channelControl, []byte{idCommandAnswer, 0, unaskedInitialisation, 15: 0})
}

func (c *Chip) appendReport(p []byte, s *emulatedSensor) []byte {
	const accuracy = 2
	p = append(p, s.id, s.sequence, accuracy, 0)
	s.sequence++
	g, a, q := c.motion.Gyro, c.motion.Acceleration, c.motion.Orientation
	switch s.id {
	case idGyro:
		return appendCounts(p, gyroUnit, 2000*chip.Degree, g.X, g.Y, g.Z)
	case idAcceleration:
		return appendCounts(p, accelerationUnit, 8*chip.G, a.X, a.Y, a.Z)
	}
	sin, cos := math.Sincos(yawPerBoot * float64(c.boots) / 2)
	x, y, z, w := cos*q.X-sin*q.Y, cos*q.Y+sin*q.X, cos*q.Z+sin*q.W, cos*q.W-sin*q.Z
	return appendCounts(p, quaternionUnit, 1.9, x, y, z, w) // 16 bits hold just under 2
}

func appendCounts(p []byte, unit, limit float64, values ...float64) []byte {
	for _, v := range values {
		p = le.AppendUint16(p, uint16(int16(math.Round(min(max(v, -limit), limit)/unit))))
	}
	return p
}

// queue drops a packet for which there is no room.
func (c *Chip) queue(channel byte, body []byte) {
	if len(c.outbox)+headerSize+len(body) <= cap(c.outbox) {
		c.outbox = new(sequences).appendPacket(c.outbox, request{channel, body})
	}
}

// transfer fills p, which holds a header at least, from the first packet. What does not fit is left as a continuation.
func (c *Chip) transfer(p []byte) (n int) {
	size, channel := int(le.Uint16(c.outbox)&^continuation), c.outbox[2]
	n = copy(p, c.outbox[:size])
	p[3] = c.sequences[channel]
	c.sequences[channel]++
	taken := n
	if n < size {
		taken -= headerSize
		le.PutUint16(c.outbox[taken:], uint16(size-taken)|continuation)
		c.outbox[taken+2] = channel
	}
	c.outbox = c.outbox[:copy(c.outbox, c.outbox[taken:])]
	c.greeting = max(c.greeting-taken, 0)
	return n
}

// obey takes a packet from the host.
func (c *Chip) obey(channel byte, body []byte, now time.Duration) {
	switch {
	case c.booting || c.greeting > 0 || len(body) == 0:
	case channel == channelReset && body[0] == resetByte:
		c.Resets++
		c.restart(now, causeInternal)
	case channel != channelControl:
	case body[0] == idProductRequest:
		// Its firmware has four parts, whose answers share a packet. The numbers are made up.
		answer := [16]byte{idProductAnswer, c.cause, 3, 2, 0xB4, 0xA6, 0x98, 0, 6, 12: 13}
		answers := c.body[:0]
		for range 4 {
			answers = append(answers, answer[:]...)
		}
		c.queue(channelControl, answers)
	case body[0] == idCommand && len(body) >= 3:
		c.queue(channelControl, []byte{idCommandAnswer, 0, body[2], body[1], 15: 0})
	case body[0] == idSetFeature && len(body) == featureSize:
		c.grant(body[1], featureInterval(body), now)
	}
}

func (c *Chip) grant(id byte, asked, now time.Duration) {
	for i := range c.sensors {
		s := &c.sensors[i]
		if s.id != id {
			continue
		}
		s.interval, s.next = 0, now
		if asked > 0 {
			s.interval = s.fastest
			for 2*s.interval <= asked {
				s.interval *= 2
			}
			s.interval *= time.Duration(max(c.Slowness, 1))
		}
		c.queue(channelControl, appendFeature(c.body[:0], idFeatureAnswer, id, s.interval))
	}
}
