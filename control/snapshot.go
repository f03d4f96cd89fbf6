package control

import (
	"encoding/binary"
	"errors"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/hal"
)

// A snapshot is a header, the controller's own fields, and then the state of the policy in use.
// Logs hold snapshots, so a field is never removed or moved. A new one goes last in visit, after Codec.Added.
const (
	snapshotVersion = 1
	// The header is a byte for the version, and four for where the policy's state begins.
	snapshotHeader = 5
)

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
	const faultText = 4096 // room for a fault's Subject and Detail, the only parts whose length varies
	return len(c.AppendState(nil)) + size + faultText
}

// RestoreState continues from a snapshot of a Controller with the same Config.
// After an error the Controller must not be used.
func (c *Controller) RestoreState(b []byte) error {
	if len(b) < snapshotHeader || b[0] != snapshotVersion {
		return errors.New("the snapshot is of an unknown version")
	}
	stated := uint64(binary.LittleEndian.Uint32(b[1:]))
	split := int(max(snapshotHeader, min(stated, uint64(len(b)))))
	codec := snapshot.Codec{Bytes: b[snapshotHeader:split], Restoring: true}
	c.visit(&codec)
	return errors.Join(codec.Err(), c.policies[c.active].pipeline.RestoreState(b[split:]))
}

// visit lists all that Step remembers, in the order in which a snapshot holds it.
func (c *Controller) visit(s *snapshot.Codec) {
	n := len(c.joints)
	s.Bool(&c.started, &c.armed)
	snapshot.Int(s, &c.time, &c.goodStateTime, &c.inPhase, &c.fade)
	snapshot.Below(s, &c.phase, phaseCount)
	snapshot.Below(s, &c.goal, phaseCount)
	snapshot.Below(s, &c.active, len(c.policies))

	snapshot.Int(s, &c.fault.Code)
	s.Text(&c.fault.Subject)
	s.Text(&c.fault.Detail)
	s.Float(&c.fault.Value, &c.fault.Limit, &c.fullVoltage)

	snapshot.Below(s, &c.command.Drive, hal.Active+1)
	s.Floats(c.command.Position[:n], c.command.Kp[:n], c.command.Kd[:n])
	s.Floats(c.from[:n], c.target[:n], c.position[:n], c.velocity[:])

	snapshot.Int(s, &c.badStates.streak, &c.badActions.streak, &c.unarmed, &c.pastWarning, &c.pastLimit)
	for i := range n {
		snapshot.Int(s, &c.saturated[i])
	}
	c.late.Visit(s)
	c.badActions.recent.Visit(s)
	c.sensors.Visit(s)
	if e := c.estimator; e != nil {
		s.Float(&e.Velocity.X, &e.Velocity.Y, &e.Velocity.Z)
	}

	s.Added()
	s.Floats(c.command.Torque[:n], c.stillPose[:n])
	s.Float(&c.voltage)
	s.Bool(&c.hasTrusted, &c.overspeedWarned)
	snapshot.Int(s, &c.trustedTime)
	snapshot.Int(s, &c.badWrites.streak, &c.collapsed, &c.still)
	c.encoders.Visit(s)
	c.attitude.Visit(s)
	c.repeats.Visit(s)
	c.travel.Visit(s)
	c.badStates.recent.Visit(s)
	c.badWrites.recent.Visit(s)
	c.overspeed.Visit(s)
	snapshot.Int(s, &c.velocityDoubt)
	s.Floats(c.command.Velocity[:n], c.speed[:n])
	s.Bool(&c.braced)
	if c.estimator != nil {
		c.estimator.Visit(s)
	}
	c.lateNetworks.Visit(s)
}
