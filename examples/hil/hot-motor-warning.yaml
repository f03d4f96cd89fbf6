# A warm motor sits the robot down.
format: 1
safety: {temperature_warn_c: 70, temperature_limit_c: 80}
start: stand
duration_s: 2.6
timeline:
  - {at_s: 0.1, inject: hot_motor, joint: RR_calf_joint, temperature_c: 73}
expect:
  - {from_s: 0.1, within_s: 0.25, mode: sitting_down, warning: hot_motor}
  - {from_s: 2.2, within_s: 0.3, mode: passive}
  - {fault: none, count: {sit_down: 1}}
