// A ROS 2 node on Fast DDS, with ROS's names and default QoS. It obeys steer, cease and mode as cyclone.c does,
// but steers with a TwistStamped, and takes only the joint states and the graph, which it reads as Jazzy does.
#include <poll.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <fastcdr/Cdr.h>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>

using namespace eprosima::fastdds::dds;
using eprosima::fastcdr::Cdr;
using eprosima::fastcdr::FastBuffer;
using eprosima::fastrtps::rtps::SerializedPayload_t;

namespace {

// A message is the function that writes or reads its fields, so no generated code is needed.
using Message = std::function<void(Cdr&)>;

class Type : public TopicDataType {
 public:
  explicit Type(const char* name) {
    setName(name);
    m_typeSize = 4096;
    m_isGetKeyDefined = false;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }

  bool serialize(void* message, SerializedPayload_t* payload) override {
    FastBuffer buffer(reinterpret_cast<char*>(payload->data), payload->max_size);
    Cdr cdr(buffer, Cdr::DEFAULT_ENDIAN, Cdr::DDS_CDR);
    cdr.serialize_encapsulation();
    (*static_cast<Message*>(message))(cdr);
    payload->length = static_cast<uint32_t>(cdr.getSerializedDataLength());
    return true;
  }

  bool deserialize(SerializedPayload_t* payload, void* message) override {
    FastBuffer buffer(reinterpret_cast<char*>(payload->data), payload->length);
    Cdr cdr(buffer, Cdr::DEFAULT_ENDIAN, Cdr::DDS_CDR);
    cdr.read_encapsulation();
    (*static_cast<Message*>(message))(cdr);
    return true;
  }

  std::function<uint32_t()> getSerializedSizeProvider(void*) override {
    return [this] { return m_typeSize; };
  }
  void* createData() override { return new Message([](Cdr&) {}); }
  void deleteData(void* message) override { delete static_cast<Message*>(message); }
  bool getKey(void*, InstanceHandle_t*, bool) override { return false; }
};

DomainParticipant* participant;

Topic* topic(const char* name, const char* type) {
  TypeSupport(new Type(type)).register_type(participant);
  return participant->create_topic(name, type, TOPIC_QOS_DEFAULT);
}

template <typename Qos>
Qos ros_qos(DurabilityQosPolicyKind durability) {
  Qos qos;
  qos.reliability().kind = RELIABLE_RELIABILITY_QOS;
  qos.durability().kind = durability;
  qos.history().depth = 10;
  qos.data_sharing().off();
  return qos;
}

// As `ros2 topic pub --once` does: wait for a subscriber, publish, linger for 0.1 s and leave.
void publish_once(Publisher* publisher, Topic* modes, const std::string& word) {
  DataWriter* writer = publisher->create_datawriter(modes, ros_qos<DataWriterQos>(TRANSIENT_LOCAL_DURABILITY_QOS));
  for (PublicationMatchedStatus matched; matched.current_count == 0; writer->get_publication_matched_status(matched)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  Message message = [&](Cdr& cdr) { cdr << word; };
  writer->write(&message);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  publisher->delete_datawriter(writer);
}

void take_joints(DataReader* reader) {
  std::vector<std::string> names;
  std::vector<double> position, velocity, effort;
  Message message = [&](Cdr& cdr) {
    int32_t sec;
    uint32_t nanosec;
    std::string frame;
    cdr >> sec >> nanosec >> frame >> names >> position >> velocity >> effort;
  };
  for (SampleInfo info; reader->take_next_sample(&message, &info) == ReturnCode_t::RETCODE_OK;) {
    if (info.valid_data && !names.empty() && position.size() == names.size()) {
      double age = static_cast<double>(info.reception_timestamp.to_ns() - info.source_timestamp.to_ns()) / 1e9;
      printf("joints %zu %s %f %f\n", names.size(), names.back().c_str(), position.back(), age);
    }
  }
}

void take_nodes(DataReader* reader) {
  Message message = [](Cdr& cdr) {
    std::array<uint8_t, 16> gid;
    uint32_t nodes;
    std::string space, name;
    cdr >> gid >> nodes >> space >> name;
    printf("node %s %s\n", space.c_str(), name.c_str());
  };
  for (SampleInfo info; reader->take_next_sample(&message, &info) == ReturnCode_t::RETCODE_OK;) {
  }
}

}  // namespace

int main() {
  setvbuf(stdin, nullptr, _IONBF, 0);
  setvbuf(stdout, nullptr, _IOLBF, 0);
  DomainParticipantFactory* factory = DomainParticipantFactory::get_instance();
  const char* domain = getenv("ROS_DOMAIN_ID");
  participant = factory->create_participant(domain ? atoi(domain) : 0, PARTICIPANT_QOS_DEFAULT);
  if (!participant) {
    return 1;
  }
  Publisher* publisher = participant->create_publisher(PUBLISHER_QOS_DEFAULT);
  Subscriber* subscriber = participant->create_subscriber(SUBSCRIBER_QOS_DEFAULT);
  Topic* modes = topic("rt/trot/mode", "std_msgs::msg::dds_::String_");
  DataWriter* velocities = publisher->create_datawriter(
      topic("rt/cmd_vel", "geometry_msgs::msg::dds_::TwistStamped_"), ros_qos<DataWriterQos>(VOLATILE_DURABILITY_QOS));
  DataReader* joints = subscriber->create_datareader(
      topic("rt/joint_states", "sensor_msgs::msg::dds_::JointState_"), ros_qos<DataReaderQos>(VOLATILE_DURABILITY_QOS));
  DataReaderQos jazzy = ros_qos<DataReaderQos>(TRANSIENT_LOCAL_DURABILITY_QOS);
  const std::string hash = "typehash=RIHS01_91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e;";
  jazzy.user_data().data_vec({hash.begin(), hash.end()});
  DataReader* graph = subscriber->create_datareader(
      topic("ros_discovery_info", "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_"), jazzy);

  double vx = 0, yaw = 0;
  bool steering = false;
  Message twist = [&](Cdr& cdr) {
    cdr << int32_t{0} << uint32_t{0} << std::string("base_link") << vx << 0.0 << 0.0 << 0.0 << 0.0 << yaw;
  };
  for (;;) {
    char line[64], word[16];
    pollfd input = {0, POLLIN, 0};
    if (poll(&input, 1, 50) > 0) {
      if (!fgets(line, sizeof line, stdin)) {
        break;
      }
      if (sscanf(line, "mode %15s", word) == 1) {
        publish_once(publisher, modes, word);
      } else {
        steering = sscanf(line, "steer %lf %lf", &vx, &yaw) == 2;
      }
    }
    if (steering) {
      velocities->write(&twist);
    }
    take_joints(joints);
    take_nodes(graph);
  }
  participant->delete_contained_entities();
  factory->delete_participant(participant);
  return 0;
}
