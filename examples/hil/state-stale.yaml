# A state that is 80 ms old is held through, and then a fault.
format: 1
duration_s: 1
timeline:
  - {at_s: 0.5, inject: stale_state, delay_s: 0.08}
expect:
  - {to_s: 0.56, mode: policy}
  - {from_s: 0.5, within_s: 0.08, to_s: 1, fault: state_stale}
