# Two bad actions hold the targets, and the walk goes on.
format: 1
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.3, 0, 0]}
  - {at_s: 1, for_s: 0.04, inject: nan_action}
expect:
  - {from_s: 1, to_s: 1.04, held: true}
  - {from_s: 1.04, held: false}
  - {mode: policy, count: {bad_action: 2}}
