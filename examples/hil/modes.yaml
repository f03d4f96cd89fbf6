# Only the operator moves the robot on, and a request that does not apply is ignored.
format: 1
start: passive
duration_s: 8
timeline:
  - {at_s: 0.1, do: walk}
  - {at_s: 0.3, do: stand}
  - {at_s: 4, do: walk}
  - {at_s: 4.5, do: sit}
expect:
  - {to_s: 0.3, mode: passive, armed: false}
  - {from_s: 0.3, within_s: 3.3, to_s: 4, mode: stand}
  - {from_s: 4, within_s: 0.04, to_s: 4.5, mode: policy}
  - {from_s: 4.5, within_s: 3.4, to_s: 8, mode: passive, armed: false}
  - {fault: none}
