# An action of 400 is a fault, though the policy's own clip would hide it.
format: 1
policy: parts/runaway-policy.yaml
duration_s: 1
timeline:
  - {at_s: 0.5, command: [0.5, 0, 0]}
expect:
  - {to_s: 0.5, mode: policy}
  - {from_s: 0.5, held: true, to_s: 0.54}
  - {from_s: 0.5, within_s: 0.06, to_s: 1, fault: absurd_action, safe: true}
