// Package bus is what the motor buses share: a hal.Robot that runs several of them
// side by side with an IMU, and the bench on which their emulators stand.
//
// A [Protocol] plans a [Round] of exchanges and decodes the replies, but does no I/O. line.go runs a round on one port,
// exchange.go keeps the lines in step, and robot.go is the tick's Read and Write. open.go has the checks at the start.
//
// All buses are polled at once. Opening times a few polls of each, since a USB adapter adds a delay to every exchange,
// and the wait for replies grows to fit it (timing.go). A motor that misses a reply keeps its last reading, and the
// state's age grows. On any fault, and for a command outside a joint's limits, which is never sent, every motor that
// can be reached goes to its safe state until the robot is armed again.
//
// turns.go picks the whole turns of motors that lose them, once still.go has found the robot at rest.
//
// Emulated motors meet the plant at a [Shaft] of a [Bench]. They start with the settings that robot.yaml describes, but
// the settings are their own, so a test can make them differ from what the driver was told.
package bus
