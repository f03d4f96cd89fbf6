# A wild command is clamped to the trained range and the speed cap, and reached gradually.
format: 1
needs: demo_policy
safety: {max_speed_m_s: 0.4}
duration_s: 1.5
timeline:
  - {at_s: 0.5, command: [5, 0, -9]}
expect:
  - {to_s: 0.6, command: {vx: [0, 0.21], yaw_rate: [-0.41, 0]}}
  - {from_s: 0.9, command: {vx: 0.4, vy: 0, yaw_rate: -1}}
  - {mode: policy, count: {velocity_clamp: {min: 40}, velocity_slew: [10, 13]}}
