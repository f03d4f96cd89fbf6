# A late tick is only counted.
format: 1
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.3, 0, 0]}
  - {at_s: 0.5, for_s: 0.04, inject: stall}
expect:
  - {mode: policy, count: {missed_ticks: {min: 2}, late: {min: 1}}}
