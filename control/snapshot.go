package control

import (
	"encoding/binary"
	"errors"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/hal"
)

// Logs hold snapshots, so a field is never removed or moved. A new one goes last in visit, after Codec.Added.
const snapshotVersion = 1

// AppendState appends a snapshot of all that Step remembers. It does not
// allocate if b has room for MaxStateSize more bytes.
func (c *Controller) AppendState(b []byte) []byte {
	start := len(b)
	codec := snapshot.Codec{Bytes: append(b, snapshotVersion, 0, 0, 0, 0)}
	c.visit(&codec)
	binary.LittleEndian.PutUint32(codec.Bytes[start+1:], uint32(len(codec.Bytes)-start))
	// The other policies are reset before they run.
	return c.policies[c.active].pipeline.AppendState(codec.Bytes)
}

// MaxStateSize bounds a snapshot's length in bytes. It allocates, so ask before the first tick.
func (c *Controller) MaxStateSize() int {
	size := 0
	for _, b := range c.policies {
		size = max(size, len(b.pipeline.AppendState(nil)))
	}
	const faultText = 4096
	return len(c.AppendState(nil)) + size + faultText
}

// RestoreState continues from a snapshot of a Controller with the same Config.
// After an error the Controller must not be used.
func (c *Controller) RestoreState(b []byte) error {
	const header = 5
	if len(b) < header || b[0] != snapshotVersion {
		return errors.New("the snapshot is of an unknown version")
	}
	split := int(max(header, min(uint64(binary.LittleEndian.Uint32(b[1:])), uint64(len(b)))))
	codec := snapshot.Codec{Bytes: b[header:split], Restoring: true}
	c.visit(&codec)
	return errors.Join(codec.Err(), c.policies[c.active].pipeline.RestoreState(b[split:]))
}

func (c *Controller) visit(s *snapshot.Codec) {
	n := len(c.joints)
	s.Bool(&c.started, &c.armed)
	snapshot.Int(s, &c.time, &c.sensed, &c.elapsed, &c.fade)
	snapshot.Below(s, &c.phase, phaseCount)
	snapshot.Below(s, &c.goal, phaseCount)
	snapshot.Below(s, &c.active, len(c.policies))

	snapshot.Int(s, &c.fault.Code)
	s.Text(&c.fault.Subject)
	s.Text(&c.fault.Detail)
	s.Float(&c.fault.Value, &c.fault.Limit, &c.fullVoltage)

	snapshot.Below(s, &c.command.Drive, hal.Active+1)
	s.Floats(c.command.Position[:n], c.command.Kp[:n], c.command.Kd[:n], c.from[:n], c.target[:n], c.position[:n], c.velocity[:])

	snapshot.Int(s, &c.badState, &c.badAction, &c.unarmed, &c.health[0], &c.health[1])
	for i := range n {
		snapshot.Int(s, &c.saturated[i])
	}
	c.late.Visit(s)
	c.badActions.Visit(s)
	c.sensors.Visit(s)
	if e := c.estimator; e != nil {
		s.Float(&e.Velocity.X, &e.Velocity.Y, &e.Velocity.Z)
	}

	s.Added()
	s.Floats(c.command.Torque[:n], c.lay[:n])
	s.Float(&c.voltage)
	s.Bool(&c.trusting, &c.namedFastest)
	snapshot.Int(s, &c.trusted)
	snapshot.Int(s, &c.badWrite, &c.collapsed, &c.still)
	c.encoders.Visit(s)
	c.attitude.Visit(s)
	c.repeats.Visit(s)
	c.travel.Visit(s)
	c.badStates.Visit(s)
	c.badWrites.Visit(s)
	c.overspeed.Visit(s)
	snapshot.Int(s, &c.unsure)
	s.Floats(c.command.Velocity[:n], c.speed[:n])
	s.Bool(&c.braced)
	if c.estimator != nil {
		c.estimator.Visit(s)
	}
	c.lateNetworks.Visit(s)
}
