package udp

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/spawn"
)

// Server puts an emulated robot on a real socket.
type Server struct {
	route Route
	conn  *net.UDPConn

	mu      sync.Mutex // guards the rest, and all that the station touches
	station port.Station
	to      netip.AddrPort
}

// Listen serves station at route.Robot. With a valid route.Local, all that it sends goes there.
// Otherwise it answers whoever spoke last.
func Listen(route Route, station port.Station) (*Server, error) {
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(route.Robot))
	if err != nil {
		return nil, fmt.Errorf("serving the robot on %s, which must have the robot's address: %w", route.Interface, err)
	}
	return &Server{route: route, conn: conn, station: station, to: route.Local}, nil
}

// Path is the interface's name.
func (s *Server) Path() string { return s.route.Interface }

// Run answers until ctx ends, and calls step about once per port.TickPeriod. It may be called once.
func (s *Server) Run(ctx context.Context, step func(now time.Duration)) error {
	send, clk := s.send, clock.Real{}
	received := spawn.Go(func() { s.receive(send) })
	for ctx.Err() == nil {
		s.mu.Lock()
		now := clk.Now()
		step(now)
		s.station.Tick(now, send)
		s.mu.Unlock()
		clk.SleepUntil(now + port.TickPeriod)
	}
	err := s.conn.SetReadDeadline(time.Unix(1, 0)) // a time in the past ends the read under way
	<-received
	return err
}

func (s *Server) receive(send func([]byte)) {
	buffer := make([]byte, port.MaxDatagram)
	for {
		n, from, err := s.conn.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		s.mu.Lock()
		if !s.route.Local.IsValid() {
			s.to = from
		}
		s.station.Receive(clock.Real{}.Now(), buffer[:n], send)
		s.mu.Unlock()
	}
}

// send drops errors, since a robot does not care whether anybody listens.
func (s *Server) send(datagram []byte) { _, _ = s.conn.WriteToUDPAddrPort(datagram, s.to) }

// Close frees the port.
func (s *Server) Close() error { return s.conn.Close() }
