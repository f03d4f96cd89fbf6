# A motor at its temperature limit is a fault.
format: 1
safety: {temperature_warn_c: 70, temperature_limit_c: 80}
duration_s: 1
timeline:
  - {at_s: 0.5, inject: hot_motor, joint: RR_calf_joint, temperature_c: 85}
expect:
  - {from_s: 0.5, within_s: 0.25, to_s: 1, fault: hot_motor, message: RR_calf_joint}
