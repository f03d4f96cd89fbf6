# When no reply gets through, the host holds for three ticks and then damps the robot.
format: 1
duration_s: 1
timeline:
  - {at_s: 0.5, inject: drop, direction: to_host}
expect:
  - {to_s: 0.56, mode: policy}
  - {from_s: 0.5, within_s: 0.1, to_s: 1, fault: state_missing, safe: true}
