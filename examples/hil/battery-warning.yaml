# A low battery sits the robot down, but a brief sag does not.
format: 1
safety: {battery_warn_v: 22, battery_limit_v: 20}
duration_s: 4.6
timeline:
  - {at_s: 0.2, for_s: 0.1, inject: low_battery, voltage_v: 19}
  - {at_s: 1, inject: low_battery, voltage_v: 21}
expect:
  - {to_s: 1.1, mode: policy}
  - {from_s: 1, within_s: 0.25, mode: sitting_down, warning: low_battery}
  - {from_s: 4, within_s: 0.6, mode: passive}
  - {fault: none}
