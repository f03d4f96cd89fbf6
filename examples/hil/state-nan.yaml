# A NaN from the gyro is ridden out for three ticks, and is a fault on the fourth.
format: 1
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.3, 0, 0]}
  - {at_s: 0.5, for_s: 0.06, inject: nan_sensor, sensor: gyro}
  - {at_s: 1, inject: nan_sensor, sensor: gyro}
expect:
  - {from_s: 0.5, to_s: 0.56, held: true}
  - {to_s: 1, count: {bad_state: 3}}
  - {to_s: 1.06, mode: policy}
  - {from_s: 1, within_s: 0.08, to_s: 1.5, fault: state_implausible}
