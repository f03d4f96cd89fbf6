// Package dds is as much of DDS as Unitree's robots and ROS 2 need: discovery, best-effort readers, reliable
// writers that never resend, and fragments, on one network interface. Once a Participant has joined, nothing
// allocates, on any goroutine.
//
// Make a Participant, give it its readers and writers, and join a Transport:
//
//	p := dds.New(dds.Config{Domain: 0})
//	states := p.NewReader(dds.Topic{Name: "rt/lowstate", Type: "unitree_go::msg::dds_::LowState_"},
//		func(s dds.Sample) { /* decode s.Payload, which arrived at s.At */ })
//	commands := p.NewWriter(dds.Topic{Name: "rt/lowcmd", Type: "unitree_go::msg::dds_::LowCmd_"})
//	if err := p.Join(dds.Interface{Name: "eth0"}); err != nil {
//		return err
//	}
//	defer p.Close()
//	if states.Matched() > 0 && commands.Matched() > 0 {
//		err = commands.Write(payload)
//	}
//
// A payload begins with its four-byte header; package cdr reads and writes them. A reader hears every other
// participant's writers and never its own, so a reader beside a writer shows who else publishes there. Endpoints
// lists what was discovered on our topics, whatever its type. A request and its response are two topics. Any
// sample may be lost, so repeat a request until it is answered.
//
// # Transports
//
// The Participant holds the protocol, and touches no socket or clock: datagrams and time enter through Receive and
// Advance, and datagrams leave through Link.Send. Two transports drive it:
//
//   - Interface is UDP on Linux, in real time. It calls the readers' functions from one goroutine of its own,
//     and gives each socket a fifth of a CPU at most, those functions included.
//   - Network is memory, in virtual time. It calls them while somebody sleeps on its clock, the same way on every
//     run, and can lose, delay or corrupt each datagram.
//
// # Files
//
// participant.go is the life cycle, and sorts what arrives. peers.go and endpoints.go are the tables of what others
// have announced, and history.go tracks which of their records have come. catalog.go holds our own endpoints, and
// announce.go tells others of them. reader.go, fragments.go and writer.go carry the samples. limits.go bounds every
// table. Package rtps is the wire format.
package dds
