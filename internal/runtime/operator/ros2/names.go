package ros2

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/trotrt/trot/internal/dds"
)

const nodeName = "trot"

// messageType is a ROS type, with the hash of its definition. Jazzy warns of each endpoint that lacks that.
type messageType struct{ name, hash string }

var (
	twistType = messageType{"geometry_msgs/msg/Twist",
		"9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a"}
	twistStampedType = messageType{"geometry_msgs/msg/TwistStamped",
		"5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64"}
	jointStateType = messageType{"sensor_msgs/msg/JointState",
		"a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e"}
	imuType = messageType{"sensor_msgs/msg/Imu",
		"7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b"}
	batteryStateType = messageType{"sensor_msgs/msg/BatteryState",
		"4bee5dfce981c98faa6828b868307a0a73f992ed0789f374ee96c8f840e69741"}
	odometryType = messageType{"nav_msgs/msg/Odometry",
		"3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0"}
	stringType = messageType{"std_msgs/msg/String",
		"df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18"}
	floatArrayType = messageType{"std_msgs/msg/Float32MultiArray",
		"0599f6f85b4bfca379873a0b4375a0aca022156bd2d7021275d116ed1fa8bfe0"}
	imageType = messageType{"sensor_msgs/msg/Image",
		"d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47"}
	diagnosticArrayType = messageType{"diagnostic_msgs/msg/DiagnosticArray",
		"5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e"}
	graphType = messageType{"rmw_dds_common/msg/ParticipantEntitiesInfo",
		"91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e"}
)

const hashKey = "typehash="

// on is the DDS topic for a ROS topic, whose name is absolute.
func (t messageType) on(topic string) dds.Topic { return t.onDDS("rt" + topic) }

func (t messageType) onDDS(topic string) dds.Topic {
	return dds.Topic{
		Name:     topic,
		Type:     strings.Replace(t.name, "/msg/", "::msg::dds_::", 1) + "_",
		UserData: hashKey + "RIHS01_" + t.hash + ";",
	}
}

// maxNamespace leaves room, within DDS's limit on a name, for the topics in it.
const maxNamespace = 128

var (
	validNamespace = regexp.MustCompile(`^(/[A-Za-z_]\w*)*$`)
	notInAName     = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// Namespace is a ROS namespace that can be put before an absolute name: "" for the root, or as in "/robots/spot".
type Namespace string

// ParseNamespace accepts a namespace with or without its first slash.
func ParseNamespace(text string) (Namespace, error) {
	name := strings.TrimSuffix("/"+strings.TrimPrefix(text, "/"), "/")
	if !validNamespace.MatchString(name) || len(name) > maxNamespace {
		return "", fmt.Errorf("found %q, expected up to %d characters such as /robots/spot: "+
			"names of letters, digits and _, none of which begins with a digit", text, maxNamespace)
	}
	return Namespace(name), nil
}

// Node is the node's full name, under which its own topics lie.
func (n Namespace) Node() string { return n.resolve(nodeName) }

// ExternalTopic is where an external term is read from. The term's name may be any text, and a topic's may not.
func (n Namespace) ExternalTopic(term string) string {
	name := strings.Trim(notInAName.ReplaceAllString(term, "_"), "_")
	if name == "" || name[0] <= '9' {
		name = "term" + name
	}
	return n.Node() + "/external/" + name
}

func (n Namespace) resolve(relative string) string { return string(n) + "/" + relative }
