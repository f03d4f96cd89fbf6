package ros2

import (
	"bytes"
	"cmp"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/dds/rtps"
)

// graphTopic carries the message that names a participant's node, and says which endpoints are that node's.
var graphTopic = graphType.onDDS("ros_discovery_info")

// An id in that message has 24 bytes in Humble, and 16 from Iron on, under the same type name.
const humblePadding = 8

// graph is our node, as that message describes it.
type graph struct {
	namespace        Namespace
	readers, writers []rtps.Entity
}

// encode writes the message for one reader. Humble's readers are known by their lack of a type hash.
func (g *graph) encode(buffer []byte, us rtps.Prefix, readersUserData []byte) []byte {
	var zeros [humblePadding]byte
	padding := zeros[:]
	if bytes.Contains(readersUserData, []byte(hashKey)) {
		padding = nil
	}
	e := cdr.Encode(buffer)
	id := func(entity rtps.Entity) {
		guid := dds.GUID{Prefix: us, Entity: entity}.Bytes()
		e.Bytes(guid[:])
		e.Bytes(padding)
	}
	id(rtps.ParticipantEntity)
	e.Count(1) // of nodes
	e.String(cmp.Or(string(g.namespace), "/"))
	e.String(nodeName)
	for _, entities := range [...][]rtps.Entity{g.readers, g.writers} {
		e.Count(len(entities))
		for _, entity := range entities {
			id(entity)
		}
	}
	return e.Data()
}

func (g *graph) publishOn(p *dds.Participant) {
	const fixed = 64 + maxNamespace // the participant's id, the node's names and the counts
	const each = 16 + humblePadding // an endpoint's id
	buffer := make([]byte, fixed+each*(len(g.readers)+len(g.writers)))
	p.Latch(graphTopic, func(reader dds.Endpoint) []byte { return g.encode(buffer, p.GUID().Prefix, reader.UserData) })
}
