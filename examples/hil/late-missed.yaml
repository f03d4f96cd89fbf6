# Missing most ticks for a second is a fault.
format: 1
duration_s: 1.7
timeline:
  - {at_s: 0.5, for_s: 0.04, every_s: 0.06, inject: stall}
expect:
  - {to_s: 1, mode: policy}
  - {from_s: 0.5, within_s: 1, to_s: 1.7, fault: late}
