package servo

import "github.com/trotrt/trot/hal"

// Table is a run of a servo's registers.
type Table struct {
	Start int // the address of the first byte
	Bytes []byte
}

// In views data that was read from r.
func (r Register) In(data []byte) Table { return Table{r.Address, data} }

// Get reads a register that lies within the table.
func (t Table) Get(r Register) uint32 { return little(t.Bytes[r.Address-t.Start:][:r.Size]) }

// Put writes a register that lies within the table.
func (t Table) Put(r Register, value uint32) {
	appendLittle(t.Bytes[:r.Address-t.Start], value, r.Size)
}

func little(p []byte) (value uint32) {
	for i, b := range p {
		value |= uint32(b) << (8 * i)
	}
	return value
}

func appendLittle(dst []byte, value uint32, size int) []byte {
	for i := range size {
		dst = append(dst, byte(value>>(8*i)))
	}
	return dst
}

// Alarms gives the meaning of each bit of an error register.
type Alarms [8]hal.MotorStatus

// Status is the meaning of the lowest bit that is set.
func (a *Alarms) Status(bits byte) hal.MotorStatus {
	for i, status := range a {
		if bits>>i&1 != 0 && status != hal.MotorOK {
			return status
		}
	}
	if bits != 0 {
		return hal.MotorOther
	}
	return hal.MotorOK
}

// Bits undoes Status.
func (a *Alarms) Bits(status hal.MotorStatus) byte {
	for i, s := range a {
		if s == status && status != hal.MotorOK {
			return 1 << i
		}
	}
	if status != hal.MotorOK {
		return 0x40 // no family gives it a meaning
	}
	return 0
}
