/* A Go2's own computer on Cyclone DDS. Its body is elsewhere: for each `struct sensed` on standard input it publishes a
 * state, and writes a `struct driven` to standard output. It starts with its own controller standing the robot up,
 * obeys commands from anyone, and keeps the last for ever. With an argument, its reader of commands is reliable. */
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dds/dds.h"
#include "go2.h"

typedef unitree_go_msg_dds__LowCmd_ command;
typedef unitree_go_msg_dds__LowState_ state;
typedef unitree_api_msg_dds__Request_ request;
typedef unitree_api_msg_dds__Response_ response;

enum { JOINTS = 12, STATE_MS = 2, MOVE_MS = 800, LINGER_MS = 100 };

struct sensed {
  float quaternion[4], gyro[3], acceleration[3], q[JOINTS], dq[JOINTS], tau[JOINTS];
  uint32_t keys, mute, rival, loss_percent;
};

struct driven {
  float q[JOINTS], dq[JOINTS], tau[JOINTS], kp[JOINTS], kd[JOINTS];
  /* Commands from the network: all, those while the controller ran, and those with a bad checksum or stray bytes. */
  uint32_t commands, early, bad;
  /* Whether the controller is off, and how often it has let go of a robot that stood. */
  uint32_t released, drops;
};

static struct sensed in;
static struct driven out;
static uint32_t now_ms;

/* These two take the place of the C library's, so that datagrams of every kind are lost, both ways. */
static atomic_uint loss_percent;

static bool lose(void) { return (unsigned)(random() % 100) < loss_percent; }

ssize_t sendmsg(int fd, const struct msghdr *m, int flags) {
  ssize_t size = 0;
  for (size_t i = 0; i < m->msg_iovlen; i++) {
    size += (ssize_t)m->msg_iov[i].iov_len;
  }
  return lose() ? size : syscall(SYS_sendmsg, fd, m, flags);
}

ssize_t recvmsg(int fd, struct msghdr *m, int flags) {
  ssize_t size = syscall(SYS_recvmsg, fd, m, flags);
  if (size > 0 && lose()) {
    *(char *)m->msg_iov[0].iov_base = 0; /* no longer RTPS */
  }
  return size;
}

static dds_entity_t check(dds_entity_t result) {
  if (result < 0) {
    fprintf(stderr, "go2: %s\n", dds_strretcode(result));
    exit(1);
  }
  return result;
}

static dds_entity_t writer(dds_entity_t program, const dds_topic_descriptor_t *type, const char *name) {
  return check(dds_create_writer(program, check(dds_create_topic(program, type, name, NULL, NULL)), NULL, NULL));
}

static dds_entity_t reader(dds_entity_t program, const dds_topic_descriptor_t *type, const char *name, bool reliable) {
  dds_qos_t *qos = dds_create_qos();
  dds_qset_reliability(qos, reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, 0);
  dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, 256); /* so that none goes unjudged */
  dds_entity_t topic = check(dds_create_topic(program, type, name, NULL, NULL));
  dds_entity_t r = check(dds_create_reader(program, topic, qos, NULL));
  dds_delete_qos(qos);
  return r;
}

/* checksum covers a struct up to its last word. */
static uint32_t checksum(const void *message, size_t size) {
  uint32_t crc = 0xFFFFFFFF, word;
  for (size_t at = 0; at < size - 4; at += 4) {
    memcpy(&word, (const char *)message + at, 4);
    crc ^= word;
    for (int bit = 0; bit < 32; bit++) {
      crc = crc & 0x80000000 ? crc << 1 ^ 0x04C11DB7 : crc << 1;
    }
  }
  return crc;
}

static struct {
  float from[JOINTS];
  uint32_t since_ms, stop_ms;
  bool lying, was_busy;
} controller;

static void let_go(void) {
  out.drops += in.q[2] > -2.3f;
  memset(out.kp, 0, sizeof out.kp);
  memset(out.kd, 0, sizeof out.kd);
}

static void move(bool lying) {
  controller.lying = lying;
  controller.since_ms = now_ms;
  memcpy(controller.from, in.q, sizeof in.q);
}

/* publish_pose sends the controller's command, or with no gain a rival's. */
static void publish_pose(dds_entity_t to, float kp) {
  static const float poses[2][3] = {{0, 0.67f, -1.3f}, {0, 1.36f, -2.65f}};
  static command c = {.head = {0xFE, 0xEF, 0xFF}};
  uint32_t moved_ms = now_ms - controller.since_ms;
  float progress = moved_ms < MOVE_MS ? (float)moved_ms / MOVE_MS : 1;
  for (int i = 0; i < JOINTS; i++) {
    c.motors[i].mode = 1;
    c.motors[i].q = controller.from[i] + progress * (poses[controller.lying][i % 3] - controller.from[i]);
    c.motors[i].kp = kp;
    c.motors[i].kd = 3;
  }
  c.crc = checksum(&c, sizeof c);
  check(dds_write(to, &c));
}

static void obey(dds_entity_t commands, dds_instance_handle_t own, dds_instance_handle_t rival) {
  static command c; /* its padding stays zero */
  static const uint8_t zeros[sizeof c.switches];
  dds_sample_info_t info;
  for (void *sample = &c; check(dds_take(commands, &sample, &info, 1, 1)) > 0;) {
    if (!info.valid_data || info.publication_handle == rival) {
      continue;
    }
    if (info.publication_handle != own) {
      out.commands++;
      out.early += !out.released;
    }
    bool stray = memcmp(c.head, "\xFE\xEF\xFF", 4) || memcmp(c.switches, zeros, sizeof zeros);
    if (stray || c.crc != checksum(&c, sizeof c)) {
      out.bad++;
      continue;
    }
    for (int i = 0; i < JOINTS; i++) {
      const parts_MotorCommand *m = &c.motors[i];
      out.bad += m->mode != 1;
      out.q[i] = m->q, out.dq[i] = m->dq, out.tau[i] = m->tau, out.kp[i] = m->kp, out.kd[i] = m->kd;
    }
  }
}

static void switcher(const request *r, response *answer) {
  if (r->api == 1001) {
    answer->text = out.released ? "{\"form\":\"0\",\"name\":\"\"}" : "{\"form\":\"0\",\"name\":\"mcf\"}";
  } else if (r->api != 1003) {
    answer->code = 3203;
  } else if (!controller.was_busy) {
    controller.was_busy = true;
    answer->code = 7002;
  } else if (!controller.stop_ms) {
    controller.stop_ms = now_ms + LINGER_MS;
  }
}

static void sport(const request *r, response *answer) {
  if (r->api == 1001) {
    let_go();
  } else if (r->api != 1005) {
    answer->code = 3203;
  } else if (!controller.lying && now_ms - controller.since_ms >= MOVE_MS) {
    move(true);
  }
}

struct service {
  dds_entity_t requests, responses;
  void (*act)(const request *, response *);
};

/* Each service is a program of its own. */
static struct service offer(const char *requests, const char *responses, void (*act)(const request *, response *)) {
  dds_entity_t program = check(dds_create_participant(0, NULL, NULL));
  return (struct service){reader(program, &unitree_api_msg_dds__Request__desc, requests, false),
                          writer(program, &unitree_api_msg_dds__Response__desc, responses), act};
}

static void serve(const struct service *s) {
  dds_sample_info_t info;
  for (void *sample = NULL; check(dds_take(s->requests, &sample, &info, 1, 1)) > 0; sample = NULL) {
    const request *r = sample;
    if (info.valid_data) {
      response answer = {.id = r->id, .api = r->api, .text = ""};
      s->act(r, &answer);
      check(dds_write(s->responses, &answer));
    }
    check(dds_return_loan(s->requests, &sample, 1));
  }
}

/* A healthy robot's state has a hot IMU, hot motors and lost packets. */
static void publish_state(dds_entity_t to) {
  static state s = {.head = {0xFE, 0xEF}, .imu.heat = 79, .battery = {.status = 8, .charge = 63}, .volts = 29.5f};
  memcpy(s.imu.quaternion, in.quaternion, sizeof in.quaternion);
  memcpy(s.imu.gyro, in.gyro, sizeof in.gyro);
  memcpy(s.imu.acceleration, in.acceleration, sizeof in.acceleration);
  for (int i = 0; i < JOINTS; i++) {
    parts_Motor *m = &s.motors[i];
    m->mode = 1, m->q = in.q[i], m->dq = in.dq[i], m->tau = in.tau[i];
    m->heat = (uint8_t)(34 + 4 * i), m->lost = 7, m->rate = 525;
  }
  s.tick = now_ms;
  s.remote[2] = (uint8_t)in.keys, s.remote[3] = (uint8_t)(in.keys >> 8);
  s.flags = in.keys ? 0x04 : 0x24;
  s.crc = checksum(&s, sizeof s);
  check(dds_write(to, &s));
}

int main(int argc, char **argv) {
  (void)argv;
  _Static_assert(sizeof(command) == 812 && sizeof(state) == 1180, "the structs are not Unitree's");
  const dds_topic_descriptor_t *command_type = &unitree_go_msg_dds__LowCmd__desc;
  dds_entity_t board = check(dds_create_participant(0, NULL, NULL));
  dds_entity_t states = writer(board, &unitree_go_msg_dds__LowState__desc, "rt/lowstate");
  dds_entity_t commands = reader(board, command_type, "rt/lowcmd", argc > 1);
  const struct service services[] = {
      offer("rt/api/motion_switcher/request", "rt/api/motion_switcher/response", switcher),
      offer("rt/api/sport/request", "rt/api/sport/response", sport),
  };
  /* Both writers linger when they have nothing to say. */
  dds_entity_t own = writer(dds_get_participant(services[1].requests), command_type, "rt/lowcmd");
  dds_entity_t rival = writer(check(dds_create_participant(0, NULL, NULL)), command_type, "rt/lowcmd");
  dds_instance_handle_t own_handle, rival_handle;
  check(dds_get_instance_handle(own, &own_handle));
  check(dds_get_instance_handle(rival, &rival_handle));

  for (; fread(&in, sizeof in, 1, stdin) == 1; now_ms += STATE_MS) {
    loss_percent = in.loss_percent;
    if (now_ms == 0) {
      move(false);
    }
    serve(&services[0]);
    serve(&services[1]);
    if (!out.released) {
      publish_pose(own, 60);
    }
    if (in.rival && now_ms % 20 == 0) {
      publish_pose(rival, 0);
    }
    obey(commands, own_handle, rival_handle);
    if (!out.released && controller.stop_ms && now_ms >= controller.stop_ms) {
      out.released = true;
      let_go();
    }
    if (!in.mute) {
      publish_state(states);
    }
    if (write(STDOUT_FILENO, &out, sizeof out) != sizeof out) {
      return 1;
    }
  }
  return 0;
}
