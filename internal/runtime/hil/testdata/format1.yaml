# A sample of format 1, which every later Trot must read and pass.
format: 1
robot: demo
policy: demo
seed: 7
safety: {max_speed_m_s: 0.3}
start: policy
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.5, 0, 0], source: socket, for_s: 1}
  - {at_s: 0.1, for_s: 0.1, every_s: 0.3, inject: repeat, rate: 0.5, direction: to_host, line: bridge}
  - {at_s: 0.2, inject: push, velocity_m_s: [0, 0.1, 0]}
  - {at_s: 1, inject: hot_motor, joint: [FR_hip_joint, "R?_calf_joint"], temperature_c: 90, where: device}
  - {at_s: 1.4, do: clear}
expect:
  - {to_s: 1, mode: policy, warning: none, fell: false, max_tilt_rad: 0.3, max_latency_s: 0.01}
  - {from_s: 0.5, to_s: 1, command: {vx: 0.3}, speed: {vx: [0.1, 0.4]}, count: {link_errors: {min: 1}, watchdog_trips: 0}}
  - {from_s: 1, within_s: 0.21, to_s: 1.4, fault: hot_motor, message: FR_hip_joint, safe: true}
  - {from_s: 1.4, within_s: 0.04, mode: passive, armed: false, exited: false}
