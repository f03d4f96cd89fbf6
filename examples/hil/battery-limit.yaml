# A flat battery is a fault.
format: 1
safety: {battery_warn_v: 22, battery_limit_v: 20}
duration_s: 1
timeline:
  - {at_s: 0.5, inject: low_battery, voltage_v: 19}
expect:
  - {from_s: 0.5, within_s: 0.25, to_s: 1, fault: low_battery}
