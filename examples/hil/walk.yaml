# The robot follows a command. This suits a sweep.
format: 1
duration_s: 4
timeline:
  - {at_s: 0, command: [0.4, 0, 0.3]}
expect:
  - {mode: policy, fell: false, max_tilt_rad: 0.3, max_latency_s: 0.02}
  - {from_s: 2, speed: {vx: [0.3, 0.5], vy: [-0.1, 0.1], yaw_rate: [0.2, 0.4]}}
