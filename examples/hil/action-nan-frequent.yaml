# Ten bad actions in a second are a fault, though no two are in a row.
format: 1
duration_s: 1.5
timeline:
  - {at_s: 0.5, for_s: 0.02, every_s: 0.06, inject: nan_action}
expect:
  - {to_s: 1.04, mode: policy}
  - {from_s: 1.04, within_s: 0.1, to_s: 1.5, fault: non_finite_action}
  - {count: {bad_action: 10}}
