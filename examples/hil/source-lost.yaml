# The command goes to zero when a client is silent for 0.5 s or a gamepad is unplugged, but not while a stick is held.
format: 1
duration_s: 3
timeline:
  - {at_s: 0, for_s: 0.5, source: socket, command: [0.3, 0, 0]}
  - {at_s: 1.5, command: [0.2, 0, 0]}
  - {at_s: 2.5, do: disconnect}
expect:
  - {from_s: 0.3, to_s: 0.94, command: {vx: 0.3}}
  - {from_s: 1, within_s: 0.2, to_s: 1.5, command: {vx: 0}}
  - {from_s: 1.7, to_s: 2.5, command: {vx: 0.2}}
  - {from_s: 2.5, within_s: 0.2, to_s: 3, command: {vx: 0}}
  - {mode: policy, count: {source_lost: 2}}
