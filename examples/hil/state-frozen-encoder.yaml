# An encoder that repeats itself while its joint moves is a fault.
format: 1
duration_s: 1.6
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 1.1, inject: frozen_sensor, sensor: joint_position, joint: FR_calf_joint}
expect:
  - {to_s: 1.1, mode: policy}
  - {from_s: 1.1, within_s: 0.4, to_s: 1.6, fault: state_frozen, message: FR_calf_joint}
