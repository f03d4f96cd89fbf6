# One CAN interface goes bus-off. Its motors let go by their timeouts, and the others are damped.
format: 1
robot: ../../robots/robstride.yaml
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 0.5, for_s: 0.5, inject: bus_off, line: front}
expect:
  - {to_s: 0.5, mode: policy, safe: false}
  - {from_s: 0.5, within_s: 0.03, to_s: 1.5, fault: motor_error, message: bus-off, armed: false}
  - {from_s: 0.5, within_s: 0.11, to_s: 1.5, safe: true}
