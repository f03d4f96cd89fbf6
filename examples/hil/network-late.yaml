# A slow network that is late for a moment is counted. One that stays late is a fault.
format: 1
policy: parts/encoder-policy.yaml
duration_s: 2.2
timeline:
  - {at_s: 0.2, for_s: 0.12, inject: late_network}
  - {at_s: 1.6, inject: late_network}
expect:
  - {to_s: 1.6, mode: policy, count: {network_late: [1, 7]}}
  - {from_s: 1.6, within_s: 0.35, to_s: 2.2, fault: network_late, safe: true}
