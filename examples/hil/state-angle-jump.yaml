# One wrong angle is held through, and the joint gets no kick. One that stays wrong is a fault.
format: 1
start: stand
duration_s: 1.5
timeline:
  - {at_s: 0.3, for_s: 0.02, inject: wrong_sensor, sensor: joint_position, joint: FR_thigh_joint, value: 2.8}
  - {at_s: 1, inject: offset_sensor, sensor: joint_position, joint: RL_calf_joint, value: 0.7}
expect:
  - {to_s: 1, mode: stand, held: true, count: {bad_state: 1, torque_clamp: 0}}
  - {from_s: 1, within_s: 0.08, to_s: 1.5, fault: state_implausible, message: RL_calf_joint}
