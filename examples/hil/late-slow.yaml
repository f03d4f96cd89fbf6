# Taking too long from sensing to commanding is a fault, here with a tighter threshold.
format: 1
safety: {max_delay_s: 0.012}
duration_s: 1.7
timeline:
  - {at_s: 0.5, inject: slow_host, delay_s: 0.013}
expect:
  - {to_s: 0.9, mode: policy}
  - {from_s: 0.5, within_s: 1, to_s: 1.7, fault: late}
