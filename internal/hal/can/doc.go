// Package can carries CAN frames between the host and a bus. It knows no motor.
//
// A [Carrier] is one way to reach a bus: SocketCAN, or an adapter on a serial port. Each turns a [Frame] into the
// bytes of a port.Conn and back, so that cables, ptys and injected faults serve CAN as they serve any other line.
// [Carriers] lists them. A serial adapter is dialled with port.Serial, and a network interface with [Socket].
//
// An [Emulator] is the far end of such a line: the adapter, its queue, and a bus on which each frame takes its true
// time. Emulated motors stand on it as a [Node] each.
//
// The emulator is as awkward as the devices. Stuff bits count toward a frame's time, the lowest identifier wins the
// bus, an adapter drops what its buffer cannot hold, and a stalled queue keeps its frames and later sends them all.
// `trot sim` serves a SocketCAN bus on a pty, as it does the others.
package can
