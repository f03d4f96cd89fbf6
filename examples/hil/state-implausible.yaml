# A joint speed of 3e15 is never fed to the policy.
format: 1
duration_s: 1
timeline:
  - {at_s: 0.5, inject: wrong_sensor, sensor: joint_velocity, joint: FL_thigh_joint, value: 3e15}
expect:
  - {from_s: 0.5, to_s: 0.56, held: true}
  - {from_s: 0.5, within_s: 0.08, to_s: 1, fault: state_implausible, message: FL_thigh_joint}
