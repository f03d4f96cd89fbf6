// Package unitreedds is the protocol of Unitree's Go2 and B2, and an emulator of such a robot.
//
// The robot publishes its state on one DDS topic and obeys commands on another, from anyone. Its own controller is
// just such a publisher, so it must be stopped before we send anything, and the robot must be lying down before that.
//
// wire.go and calls.go are the messages. driver.go is the factory.Protocol, with listener.go for what arrives,
// takeover.go for taking control and handing it back, and examine.go for what it tells the operator. The emulator
// is in emulator.go, its controller and services in emulator_controller.go, and serve.go puts it on an interface.
package unitreedds
