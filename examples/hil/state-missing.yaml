# When no reply gets through, the host holds for three ticks and then damps the robot.
format: 1
duration_s: 1
timeline:
  - {at_s: 0.5, inject: drop, direction: to_host}
expect:
  - {from_s: 0.5, within_s: 0.1, to_s: 1, safe: true}
  - {to_s: 0.56, mode: policy, only: [bridge, network]}
  - {from_s: 0.5, within_s: 0.1, to_s: 1, fault: state_missing, only: [bridge, network]}
  # A host that polls the motors itself finds them silent.
  - {to_s: 0.54, mode: policy, only: buses}
  - {from_s: 0.5, within_s: 0.1, to_s: 1, fault: motor_error, message: is silent, only: buses}
