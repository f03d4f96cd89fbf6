# A shove from the side does not topple the robot.
format: 1
duration_s: 2.5
timeline:
  - {at_s: 0, command: [0.3, 0, 0]}
  - {at_s: 1, inject: push, velocity_m_s: [0, 0.4, 0]}
expect:
  - {mode: policy, fell: false, max_tilt_rad: 0.5}
  - {from_s: 1, to_s: 1.1, speed: {vy: {min: 0.1}}}
