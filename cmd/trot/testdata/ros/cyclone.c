/* A ROS 2 node on Cyclone DDS, with ROS's names and default QoS. It obeys lines on standard input, until that ends:
 *
 *   steer VX YAW   publish this Twist on /cmd_vel at 20 Hz
 *   cease          publish no more of them
 *   mode WORD      publish on /trot/mode
 *   supply N       publish N values on /trot/external/scan at 20 Hz: 0, 0, -1 and zeros
 *   film N         publish N x N depths on /trot/external/depth at 30 Hz; pixel i is i / 1000 m, and the first is NaN
 *
 * It prints a line for each message that it takes. */
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dds/dds.h"
#include "ros.h"

enum { MAX_VALUES = 4096, MAX_SIDE = 128 };

static dds_entity_t participant;

static dds_entity_t check(dds_entity_t result) {
  if (result < 0) {
    fprintf(stderr, "cyclone: %s\n", dds_strretcode(result));
    exit(1);
  }
  return result;
}

static dds_qos_t *ros_qos(void) {
  const dds_data_representation_id_t plain = DDS_DATA_REPRESENTATION_XCDR1;
  dds_qos_t *qos = dds_create_qos();
  dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_INFINITY);
  dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, 10);
  dds_qset_data_representation(qos, 1, &plain);
  return qos;
}

static dds_entity_t topic(const dds_topic_descriptor_t *type, const char *name) {
  return check(dds_create_topic(participant, type, name, NULL, NULL));
}

static dds_entity_t writer(const dds_topic_descriptor_t *type, const char *name, dds_qos_t *qos) {
  return check(dds_create_writer(participant, topic(type, name), qos, NULL));
}

static dds_entity_t reader(const dds_topic_descriptor_t *type, const char *name, dds_qos_t *qos) {
  return check(dds_create_reader(participant, topic(type, name), qos, NULL));
}

static void print_joints(const void *sample, const dds_sample_info_t *info) {
  const sensor_msgs_msg_dds__JointState_ *m = sample;
  if (m->name._length > 0 && m->position._length == m->name._length) {
    uint32_t last = m->name._length - 1;
    printf("joints %u %s %f %f\n", m->name._length, m->name._buffer[last], m->position._buffer[last],
           (double)(dds_time() - info->source_timestamp) / 1e9);
  }
}

static void print_odometry(const void *sample, const dds_sample_info_t *info) {
  const nav_msgs_msg_dds__Odometry_ *m = sample;
  (void)info;
  printf("odometry %f\n", m->position.x);
}

static void print_diagnostics(const void *sample, const dds_sample_info_t *info) {
  const diagnostic_msgs_msg_dds__DiagnosticArray_ *m = sample;
  (void)info;
  for (uint32_t i = 0; i < m->status._length; i++) {
    printf("diagnostic %s: %s\n", m->status._buffer[i].name, m->status._buffer[i].message);
  }
}

static void print_nodes(const void *sample, const dds_sample_info_t *info) {
  const rmw_dds_common_msg_dds__ParticipantEntitiesInfo_ *m = sample;
  (void)info;
  for (uint32_t i = 0; i < m->nodes._length; i++) {
    printf("node %s %s\n", m->nodes._buffer[i].space, m->nodes._buffer[i].name);
  }
}

static void take(dds_entity_t from, void (*print)(const void *, const dds_sample_info_t *)) {
  dds_sample_info_t info;
  for (void *sample = NULL; check(dds_take(from, &sample, &info, 1, 1)) > 0; sample = NULL) {
    if (info.valid_data) {
      print(sample, &info);
    }
    check(dds_return_loan(from, &sample, 1));
  }
}

/* As `ros2 topic pub --once` does: wait for a subscriber, publish, linger for 0.1 s and leave. */
static void publish_once(char *word) {
  dds_qos_t *qos = ros_qos();
  dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
  dds_entity_t modes = writer(&std_msgs_msg_dds__String__desc, "rt/trot/mode", qos);
  while (check(dds_get_matched_subscriptions(modes, NULL, 0)) == 0) {
    dds_sleepfor(DDS_MSECS(1));
  }
  check(dds_write(modes, &(std_msgs_msg_dds__String_){word}));
  dds_sleepfor(DDS_MSECS(100));
  check(dds_delete(modes));
  dds_delete_qos(qos);
}

int main(void) {
  setvbuf(stdin, NULL, _IONBF, 0);
  setvbuf(stdout, NULL, _IOLBF, 0);
  participant = check(dds_create_participant(DDS_DOMAIN_DEFAULT, NULL, NULL));
  dds_qos_t *qos = ros_qos(), *latched = ros_qos(), *wordy = ros_qos();
  dds_qset_durability(latched, DDS_DURABILITY_TRANSIENT_LOCAL);
  static char filler[4000]; /* so that one record comes in fragments */
  dds_qset_userdata(wordy, filler, sizeof filler);

  dds_entity_t velocities = writer(&geometry_msgs_msg_dds__Twist__desc, "rt/cmd_vel", wordy);
  dds_entity_t scans = writer(&std_msgs_msg_dds__Float32MultiArray__desc, "rt/trot/external/scan", qos);
  dds_entity_t images = writer(&sensor_msgs_msg_dds__Image__desc, "rt/trot/external/depth", qos);
  dds_entity_t joints = reader(&sensor_msgs_msg_dds__JointState__desc, "rt/joint_states", qos);
  dds_entity_t odometry = reader(&nav_msgs_msg_dds__Odometry__desc, "rt/odom", qos);
  dds_entity_t diagnostics = reader(&diagnostic_msgs_msg_dds__DiagnosticArray__desc, "rt/diagnostics", qos);
  dds_entity_t graph = reader(&rmw_dds_common_msg_dds__ParticipantEntitiesInfo__desc, "ros_discovery_info", latched);

  static float values[MAX_VALUES] = {0, 0, -1}; /* which can stand for gravity */
  std_msgs_msg_dds__Float32MultiArray_ scan = {.data = {._maximum = MAX_VALUES, ._buffer = values}};
  static float depths[MAX_SIDE * MAX_SIDE] = {NAN};
  for (int i = 1; i < MAX_SIDE * MAX_SIDE; i++) {
    depths[i] = (float)i / 1000;
  }
  sensor_msgs_msg_dds__Image_ image = {.header.frame_id = "camera", .encoding = "32FC1"};
  image.data._buffer = (uint8_t *)depths;
  geometry_msgs_msg_dds__Twist_ twist = {0};
  bool steering = false;
  for (;;) {
    char line[64], word[16];
    if (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, image.width > 0 ? 33 : 50) > 0) {
      if (!fgets(line, sizeof line, stdin)) {
        break;
      }
      if (sscanf(line, "mode %15s", word) == 1) {
        publish_once(word);
      } else if (sscanf(line, "film %u", &image.width) == 1) {
        image.height = image.width;
        image.step = 4 * image.width;
        image.data._length = image.step * image.height;
      } else if (sscanf(line, "supply %u", &scan.data._length) != 1) {
        steering = sscanf(line, "steer %lf %lf", &twist.linear.x, &twist.angular.z) == 2;
      }
    }
    if (steering) {
      check(dds_write(velocities, &twist));
    }
    if (scan.data._length > 0 && scan.data._length <= MAX_VALUES) {
      check(dds_write(scans, &scan));
    }
    if (image.width > 0 && image.width <= MAX_SIDE) {
      check(dds_write(images, &image));
    }
    take(joints, print_joints);
    take(odometry, print_odometry);
    take(diagnostics, print_diagnostics);
    take(graph, print_nodes);
  }
  check(dds_delete(participant));
  return 0;
}
