package unitreedds

import (
	"fmt"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
)

// service is one of the robot's programs that take requests.
type service int

const (
	switcher service = iota // starts and stops the robot's own controller
	sport                   // is that controller
	services
)

func (s service) topics() (requests, responses dds.Topic) {
	name := "rt/api/" + [services]string{"motion_switcher", "sport"}[s]
	return dds.Topic{Name: name + "/request", Type: "unitree_api::msg::dds_::Request_"},
		dds.Topic{Name: name + "/response", Type: "unitree_api::msg::dds_::Response_"}
}

// api is a request's number together with its service. They are kept together because the number that asks the
// switcher for a name makes sport drop the robot.
type api struct {
	service service
	number  int64
}

var (
	askController   = api{switcher, 1001}
	startController = api{switcher, 1002}
	stopController  = api{switcher, 1003}
	lieDown         = api{sport, 1005}
)

// noParameter is what most requests carry.
const noParameter = "{}"

// The codes of a response, beside 0 for success.
const (
	codeBusy        = 7002
	codeUnknownName = 7004
	codeUnknownAPI  = 3203
)

func describeCode(code int32) string {
	words := map[int32]string{
		7001: "bad parameter", codeBusy: "busy", codeUnknownName: "unknown name", 7008: "release failed",
		codeUnknownAPI: "unknown request",
	}[code]
	if words == "" {
		return fmt.Sprintf("code %d", code)
	}
	return fmt.Sprintf("code %d, %s", code, words)
}

// controllerName is the JSON that asks for a controller, and that names the one that runs.
type controllerName struct {
	Name *string `json:"name"`
}

// call is a request or a response. A request has no code.
type call struct {
	id, api int64
	code    int32
	text    []byte // JSON
}

func (c call) request(buffer []byte) []byte {
	e := cdr.Encode(buffer)
	e.Uint64(uint64(c.id))
	e.Uint64(uint64(c.api))
	e.Uint64(0) // no lease
	e.Uint32(0) // the usual priority
	e.Uint8(0)  // an answer is wanted
	e.Text(c.text)
	e.Count(0)
	return e.Data()
}

func (c call) response(buffer []byte) []byte {
	e := cdr.Encode(buffer)
	e.Uint64(uint64(c.id))
	e.Uint64(uint64(c.api))
	e.Uint32(uint32(c.code))
	e.Text(c.text)
	e.Count(0)
	return e.Data()
}

func decodeRequest(payload []byte) (call, error) {
	d := cdr.Decode(payload)
	c := call{id: int64(d.Uint64()), api: int64(d.Uint64())}
	d.Uint64() // the lease
	d.Uint32() // the priority
	d.Uint8()  // whether an answer is wanted
	c.text = d.Text()
	return c, d.Err()
}

func decodeResponse(payload []byte) (call, error) {
	d := cdr.Decode(payload)
	c := call{id: int64(d.Uint64()), api: int64(d.Uint64()), code: int32(d.Uint32()), text: d.Text()}
	return c, d.Err()
}
