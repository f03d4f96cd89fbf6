# Another program commands the motors of one bus. That is named, and Trot damps.
format: 1
robot: ../../robots/robstride.yaml
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 0.5, for_s: 0.5, inject: second_program, line: front}
expect:
  - {to_s: 0.5, mode: policy, safe: false}
  - {from_s: 0.5, within_s: 0.03, to_s: 1.5, fault: motor_error, message: second program, armed: false}
  - {from_s: 0.5, within_s: 0.11, to_s: 1.5, safe: true}
