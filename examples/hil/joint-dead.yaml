# An encoder that reads one angle and no speed has only the other legs against it.
format: 1
duration_s: 4
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 1, inject: frozen_sensor, sensor: joint_position, joint: FR_calf_joint}
  - {at_s: 1, inject: wrong_sensor, sensor: joint_velocity, joint: FR_calf_joint, value: 0}
expect:
  - {to_s: 1, mode: policy}
  - {from_s: 1, within_s: 2.6, to_s: 4, fault: joint_stuck, message: FR_calf_joint}
