# One CAN interface stops sending. When it sends again, what waited in its queue drives no motor.
format: 1
robot: ../../robots/robstride.yaml
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 0.5, for_s: 0.5, inject: stalled_queue, line: front}
expect:
  - {to_s: 0.5, mode: policy, safe: false}
  - {from_s: 0.5, within_s: 0.08, to_s: 1.5, fault: motor_error, message: stalled queue, armed: false}
  - {from_s: 0.5, within_s: 0.11, to_s: 1.5, safe: true}
