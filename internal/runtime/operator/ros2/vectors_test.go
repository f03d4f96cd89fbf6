package ros2

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/dds/rtps"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
)

var usedTypes = []messageType{
	twistType, twistStampedType, jointStateType, imuType, batteryStateType, odometryType, stringType, floatArrayType,
	diagnosticArrayType, graphType, imageType,
}

func TestVectorsOfTypes(t *testing.T) {
	type row struct{ ROS, DDS, Hash string }
	rows := bustest.Vectors[row](t, "ros2.json", "types")
	for _, used := range usedTypes {
		topic := used.on("/t")
		hash := strings.TrimSuffix(strings.TrimPrefix(topic.UserData, "typehash="), ";")
		if !slices.Contains(rows, row{used.name, topic.Type, hash}) {
			t.Errorf("%+v is not among the vectors", topic)
		}
	}
}

// value is a message as JSON gives it. Its methods take paths such as "twist.linear".
type value map[string]any

func (v value) at(path string) any {
	field, rest, nested := strings.Cut(path, ".")
	if nested {
		return value(v[field].(map[string]any)).at(rest)
	}
	return v[field]
}

func (v value) number(path string) float64 { return v.at(path).(float64) }
func (v value) single(path string) float32 { return float32(v.number(path)) }
func (v value) text(path string) string    { return v.at(path).(string) }

func list[T any](v value, path string) (all []T) {
	for _, item := range v.at(path).([]any) {
		all = append(all, item.(T))
	}
	return all
}

func (v value) singles(path string) (all []float32) {
	for _, f := range list[float64](v, path) {
		all = append(all, float32(f))
	}
	return all
}

func (v value) vector(path string) geom.Vec {
	return geom.Vec{X: v.number(path + ".x"), Y: v.number(path + ".y"), Z: v.number(path + ".z")}
}

func (v value) quaternion(path string) geom.Quat {
	xyz := v.vector(path)
	return geom.Quat{W: v.number(path + ".w"), X: xyz.X, Y: xyz.Y, Z: xyz.Z}
}

func (v value) twist(prefix string) twist {
	return twist{v.vector(prefix + "linear"), v.vector(prefix + "angular")}
}

func (v value) header() header {
	stamp := time.Unix(int64(v.number("header.stamp.sec")), int64(v.number("header.stamp.nanosec")))
	return header{stamp, v.text("header.frame_id")}
}

// writes has the messages that we send.
var writes = map[string]func(value, *cdr.Encoder){
	jointStateType.name: func(v value, e *cdr.Encoder) {
		m := jointState{v.header(), list[string](v, "name"),
			v.singles("position"), v.singles("velocity"), v.singles("effort")}
		m.encode(e)
	},
	imuType.name: func(v value, e *cdr.Encoder) {
		covariance := func(of string) [9]float64 { return [9]float64(list[float64](v, of+"_covariance")) }
		m := imu{v.header(), v.quaternion("orientation"), v.vector("angular_velocity"), v.vector("linear_acceleration"),
			covariance("orientation"), covariance("angular_velocity"), covariance("linear_acceleration")}
		m.encode(e)
	},
	odometryType.name: func(v value, e *cdr.Encoder) {
		covariance := func(of string) [36]float64 { return [36]float64(list[float64](v, of+".covariance")) }
		m := odometry{v.header(), v.text("child_frame_id"), v.vector("pose.pose.position"),
			v.quaternion("pose.pose.orientation"), v.twist("twist.twist."), covariance("pose"), covariance("twist")}
		m.encode(e)
	},
	batteryStateType.name: func(v value, e *cdr.Encoder) {
		kind := func(of string) uint8 { return uint8(v.number("power_supply_" + of)) }
		m := batteryState{v.header(), v.single("voltage"), v.single("temperature"), v.single("current"),
			v.single("charge"), v.single("capacity"), v.single("design_capacity"), v.single("percentage"),
			kind("status"), kind("health"), kind("technology"), v.singles("cell_voltage"), v.text("location")}
		m.encode(e)
	},
	diagnosticArrayType.name: func(v value, e *cdr.Encoder) {
		m := diagnosticArray{header: v.header()}
		for _, item := range list[map[string]any](v, "status") {
			s := value(item)
			status := diagnosticStatus{uint8(s.number("level")),
				s.text("name"), s.text("message"), s.text("hardware_id"), nil}
			for _, pair := range list[map[string]any](s, "values") {
				status.values = append(status.values,
					keyValue{value(pair).text("key"), []byte(value(pair).text("value"))})
			}
			m.statuses = append(m.statuses, status)
		}
		m.encode(e)
	},
	// Trot has no topic of this type. It tries the header and package cdr.
	"sensor_msgs/msg/Joy": func(v value, e *cdr.Encoder) {
		v.header().encode(e)
		e.Count(len(v.singles("axes")))
		for _, axis := range v.singles("axes") {
			e.Float32(axis)
		}
		e.Count(len(v.singles("buttons")))
		for _, button := range v.singles("buttons") {
			e.Uint32(uint32(button))
		}
	},
}

// reads has those that we take.
var reads = map[string]func(value, []byte) (same bool, err error){
	twistType.name: func(v value, payload []byte) (bool, error) {
		got, err := decodeTwist(payload, false)
		return got == v.twist(""), err
	},
	twistStampedType.name: func(v value, payload []byte) (bool, error) {
		got, err := decodeTwist(payload, true)
		return got == v.twist("twist."), err
	},
	stringType.name: func(v value, payload []byte) (bool, error) {
		got, err := decodeString(payload)
		return string(got) == v.text("data"), err
	},
	imageType.name: func(v value, payload []byte) (bool, error) {
		got, err := decodeImage(payload)
		sizes := [3]float64{float64(got.height), float64(got.width), float64(got.step)}
		samePixels := slices.EqualFunc(got.data, v.singles("data"),
			func(a byte, b float32) bool { return float32(a) == b })
		return sizes == [3]float64{v.number("height"), v.number("width"), v.number("step")} && samePixels &&
			string(got.encoding) == v.text("encoding") && !got.bigEndian, err
	},
	floatArrayType.name: func(v value, payload []byte) (bool, error) {
		got := make([]float32, len(v.singles("data")))
		count, err := decodeFloatArray(payload, got)
		return count == len(got) && slices.Equal(got, v.singles("data")), err
	},
}

func TestVectorsOfMessages(t *testing.T) {
	type vector struct {
		Type, Name string
		Value      value
		Payload    bustest.Hex `json:"payload_hex"`
	}
	for _, v := range bustest.Vectors[vector](t, "ros2.json", "messages") {
		if write := writes[v.Type]; write != nil {
			e := cdr.Encode(nil)
			write(v.Value, &e)
			bustest.Same(t, v.Type+", "+v.Name, e.Data(), v.Payload)
			continue
		}
		if same, err := reads[v.Type](v.Value, v.Payload); !same || err != nil {
			t.Errorf("%s, %s: misread: %v", v.Type, v.Name, err)
		}
		for size := range len(v.Payload) {
			if _, err := reads[v.Type](v.Value, v.Payload[:size]); err == nil {
				t.Errorf("%s, %s: its first %d bytes were accepted", v.Type, v.Name, size)
			}
		}
	}
}

type discoveryVector struct {
	Name, Distro, Origin string
	Hex                  bustest.Hex
}

func readRecord(t *testing.T, payload []byte) (r rtps.Record) {
	t.Helper()
	if err := r.Read(payload); err != nil {
		t.Fatal(err)
	}
	return r
}

// Each distribution's own record decides the size of the ids that it gets.
func TestVectorsOfTheGraph(t *testing.T) {
	type vector struct {
		Distro  string
		Prefix  bustest.Hex
		Readers []bustest.Hex `json:"reader_entities"`
		Writers []bustest.Hex `json:"writer_entities"`
		Payload bustest.Hex   `json:"payload_hex"`
	}
	entities := func(all []bustest.Hex) (list []rtps.Entity) {
		for _, entity := range all {
			list = append(list, rtps.Entity(binary.BigEndian.Uint32(entity)))
		}
		return list
	}
	records := bustest.Vectors[discoveryVector](t, "ros2.json", "discovery")
	for _, v := range bustest.Vectors[vector](t, "ros2.json", "graph") {
		i := slices.IndexFunc(records, func(r discoveryVector) bool {
			return r.Distro == v.Distro && r.Name == "an endpoint of ros_discovery_info"
		})
		g := graph{readers: entities(v.Readers), writers: entities(v.Writers)}
		reader := readRecord(t, records[i].Hex)
		bustest.Same(t, v.Distro, g.encode(nil, rtps.Prefix(v.Prefix), reader.UserData), v.Payload)
	}
}

func TestVectorsOfDiscovery(t *testing.T) {
	r := newRig(t, Options{}, nil)
	ours := map[string]rtps.Record{} // by topic and type; the participant's has neither
	r.network.Tamper = func(d *dds.Datagram) {
		parser := rtps.Parse(bytes.Clone(d.Bytes))
		for m := new(rtps.Submessage); d.From == r.participant && parser.Next(m); {
			if m.Writer.Builtin() && m.Payload != nil {
				record := readRecord(t, m.Payload)
				ours[string(record.Topic)+string(record.Type)] = record
			}
		}
	}
	r.peer(func(*dds.Participant) {})
	for _, v := range bustest.Vectors[discoveryVector](t, "ros2.json", "discovery") {
		want := readRecord(t, v.Hex)
		if v.Origin == "rmw-sent" {
			topic := graphTopic
			if _, rest, ok := strings.Cut(v.Name, " of rt"); ok {
				topic = twistType.on(strings.TrimSuffix(rest, ", default QoS"))
			}
			hashed := string(want.UserData) == topic.UserData
			if string(want.Topic) != topic.Name || string(want.Type) != topic.Type || hashed != (v.Distro == "jazzy") {
				t.Errorf("%s, %s: read as %+v", v.Distro, v.Name, want)
			}
			continue
		}
		// Ours, with the vector's names and addresses, must have its bytes.
		got, writer := ours[string(want.Topic)+string(want.Type)], rtps.WritersWriter
		got.GUID = want.GUID
		if want.Durability == rtps.Volatile && got.Durability == rtps.Unstated {
			got.Durability = rtps.Volatile // which means the same
		}
		if want.Topic == nil {
			writer, got.Discovery, got.Data = rtps.ParticipantWriter, want.Discovery, want.Data
			if !slices.Equal(want.Data.All(), []netip.AddrPort{netip.MustParseAddrPort("192.168.123.99:59870")}) {
				t.Errorf("the address is read as %v", want.Data.All())
			}
		}
		var b rtps.Builder
		b.Record(writer, 1, &got)
		const dataHeader = 24
		bustest.Same(t, v.Name, b.Datagram()[dataHeader:], v.Hex)
	}
}
