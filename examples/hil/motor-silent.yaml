# A motor that stops answering is named, and all are damped.
format: 1
duration_s: 1
timeline:
  - {at_s: 0.5, inject: silent_motor, joint: FR_calf_joint}
expect:
  - {to_s: 0.5, mode: policy}
  - {from_s: 0.5, within_s: 0.15, to_s: 1, fault: motor_error, message: FR_calf_joint is silent, safe: true}
