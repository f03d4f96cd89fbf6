# Three bad actions running are a fault, which stays when they stop.
format: 1
duration_s: 1
timeline:
  - {at_s: 0.5, for_s: 0.2, inject: nan_action}
expect:
  - {to_s: 0.54, mode: policy}
  - {from_s: 0.5, within_s: 0.06, to_s: 1, fault: non_finite_action, safe: true}
