# A motor that reports an error is named, and all are damped.
format: 1
duration_s: 1
timeline:
  - {at_s: 0.5, inject: motor_error, joint: RL_thigh_joint}
expect:
  - {to_s: 0.5, mode: policy}
  - {from_s: 0.5, within_s: 0.06, to_s: 1, fault: motor_error, message: RL_thigh_joint, safe: true}
