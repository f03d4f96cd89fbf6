# The robot stands up, follows a command, and sits down again.
format: 1
duration_s: 7.5
timeline:
  - {at_s: 0, command: [0.4, 0, 0.3]}
  - {at_s: 3.5, do: sit}
expect:
  - {to_s: 3.5, mode: policy, max_tilt_rad: 0.2, max_latency_s: 0.02}
  - {from_s: 1.5, to_s: 3.5, speed: {vx: [0.3, 0.5], vy: [-0.1, 0.1], yaw_rate: [0.2, 0.4]}}
  - {from_s: 3.5, within_s: 3.8, mode: passive, armed: false}
  - {fault: none, fell: false}
