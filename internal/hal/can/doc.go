// Package can carries CAN frames between the host and a bus. It knows no motor.
//
// A [Carrier] is one way to reach a bus: SocketCAN, or an adapter on a serial port. Each turns a [Frame] into the
// bytes of a port.Conn and back, so that cables, ptys and injected faults serve CAN as they serve any other line.
// [Carriers] lists them. A serial adapter is dialled with port.Serial, and a network interface with [Socket].
//
// An [Emulator] is the far end of such a line: the adapter, its queue, and a bus on which each frame takes its true
// time. Emulated motors stand on it as a [Node] each.
package can
