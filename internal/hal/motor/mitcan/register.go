package mitcan

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/can"
)

// registerID is the identifier on which every Damiao motor hears requests for its settings.
const registerID = 0x7FF

// What such a request asks for. A write lasts until the power is cut.
const (
	readRegister, writeRegister = 0x33, 0x55
	askReading                  = 0xCC // an ordinary reply, with no command
)

// Damiao's registers. The ranges are float32, and the rest whole numbers.
const (
	regHostID, regTimeout, regMode                     = 7, 9, 10
	regPositionRange, regVelocityRange, regTorqueRange = 21, 22, 23
)

const (
	timeoutUnit = 50 * time.Microsecond
	mitMode     = 1
)

// registers are those that the driver reads, in its order. Only the last does not decide how a command acts.
var registers = [...]byte{regMode, regPositionRange, regVelocityRange, regTorqueRange, regTimeout, regHostID}

// access is a request to a motor, or its reply, which repeats the request with the register's value.
type access struct {
	motorID          int
	action, register byte
	value            uint32
}

func (a access) frame(canID int) can.Frame {
	f := can.Frame{ID: uint32(canID), Size: 8, Data: [can.MaxSize]byte{2: a.action, 3: a.register}}
	binary.LittleEndian.PutUint16(f.Data[:], uint16(a.motorID))
	binary.LittleEndian.PutUint32(f.Data[4:], a.value)
	return f
}

func decodeAccess(f *can.Frame) access {
	return access{
		motorID: int(binary.LittleEndian.Uint16(f.Data[:])), action: f.Data[2], register: f.Data[3],
		value: binary.LittleEndian.Uint32(f.Data[4:]),
	}
}

// isReply tells a register's value from a reading, though both come on one identifier. A reading with
// these bytes would be of a disabled motor at the very end of its range, turning at over 80% of its top speed.
func (a access) isReply() bool {
	return a.motorID <= Damiao.MaxID() && (a.action == readRegister || a.action == writeRegister) &&
		slices.Contains(registers[:], a.register)
}
