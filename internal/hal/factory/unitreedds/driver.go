package unitreedds

import (
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
	"github.com/trotrt/trot/internal/hal/port"
)

// Address is the robot's as it is shipped.
var Address = netip.AddrFrom4([4]byte{192, 168, 123, 161})

// period is that of the robot's states, and of the commands in Unitree's examples.
const period = 2 * time.Millisecond

// Settings are what differs from one robot to the next.
type Settings struct {
	// Address picks the subnet. It is not used on loopback.
	Address netip.Addr
	Domain  int
	// MotorMode is sent in every slot of a command.
	MotorMode uint8
}

// Interface is the named one, as the way to the robot.
func (s Settings) Interface(name string) dds.Interface {
	if isLoopback(name) {
		return dds.Interface{Name: name}
	}
	return dds.Interface{Name: name, Toward: s.Address}
}

func isLoopback(name string) bool {
	device, err := net.InterfaceByName(name)
	return err == nil && device.Flags&net.FlagLoopback != 0
}

// driver is a factory.Protocol.
type driver struct {
	factory.Host
	settings    Settings
	participant *dds.Participant
	commands    *dds.Writer // nil for an inspection
	requests    [services]*dds.Writer
	joined      time.Duration
	listener    listener
	takeover

	// Set only in virtual time.
	conn  port.Conn
	cable *cable

	payload commandPayload
	buffer  [port.MaxDatagram]byte
}

// Connect joins the robot's domain through conn, or on the named interface if that is nil. It publishes nothing.
func Connect(host factory.Host, s Settings, network string, conn port.Conn) (factory.Protocol, error) {
	p := dds.New(dds.Config{Domain: s.Domain})
	d := &driver{Host: host, settings: s, participant: p, conn: conn, joined: host.Clock.Now()}
	d.listener.Host = host
	p.NewReader(stateTopic, d.listener.state)
	p.NewReader(commandTopic, d.listener.command)
	d.openService(switcher)
	// An inspection has no means to move the robot.
	if !host.Inspect {
		d.commands = p.NewWriter(commandTopic)
		d.openService(sport)
	}

	var transport dds.Transport
	if conn == nil {
		transport = s.Interface(network)
	} else {
		send := func(datagram []byte) error { return conn.Write(datagram, 0) }
		d.cable = &cable{address: Address.Next(), opened: d.joined, send: send}
		transport = d.cable
	}
	if err := p.Join(transport); err != nil {
		return nil, errors.Join(err, d.closeConn())
	}

	// Every client hears every response, so our requests are numbered from what is random in our name.
	prefix := p.GUID().Prefix
	d.lastID = int64(le.Uint64(prefix[4:]) >> 2)
	return d, nil
}

func (d *driver) openService(s service) {
	requests, responses := s.topics()
	d.requests[s] = d.participant.NewWriter(requests)
	d.participant.NewReader(responses, func(sample dds.Sample) { d.listener.response(s, sample) })
}

func (*driver) Traits() factory.Traits {
	return factory.Traits{
		Period: period, Rate: float64(time.Second / period),
		Patience:     3 * time.Second,       // we announce ourselves once a second, and that may be lost
		StateTimeout: 80 * time.Millisecond, // what the controller rides out, and a tick
	}
}

// pump does in virtual time what an interface's own goroutine does.
func (d *driver) pump(now time.Duration) {
	if d.conn == nil {
		return
	}
	for {
		n, err := d.conn.Read(d.buffer[:], 0)
		if err != nil {
			break
		}
		d.participant.Receive(d.buffer[:n], now)
	}
	d.cable.advance(now)
}

func (d *driver) Send(c *hal.Command) error {
	return d.commands.Write(d.encode(c))
}

func (d *driver) encode(c *hal.Command) []byte {
	return d.payload.encodeJoints(c, len(d.Description.Joints), d.settings.MotorMode)
}

func (d *driver) Will(damping *hal.Command) watcher.Will {
	will := watcher.Will{From: d.participant.Address().Addr()}
	d.commands.Will(d.encode(damping), watcher.Repeats, func(to netip.AddrPort, p []byte) {
		will.Datagrams = append(will.Datagrams, watcher.Datagram{To: to, Bytes: p})
	})
	return will
}

// request sends one, which may be lost like its answer.
func (d *driver) request(a api, parameter string) {
	d.lastID++
	d.listener.expect(d.lastID)
	request := call{id: d.lastID, api: a.number, text: []byte(parameter)}
	_ = d.requests[a.service].Write(request.request(nil))
}

func (d *driver) Close(handBack bool) (err error) {
	if handBack {
		err = d.handBack()
	} else if d.stopped {
		d.Note("The robot's own controller stays off until the robot is restarted. --hand-back would have started it.")
	}
	d.participant.Close()
	return errors.Join(err, d.closeConn())
}

func (d *driver) closeConn() error {
	if d.conn == nil {
		return nil
	}
	return d.conn.Close()
}
