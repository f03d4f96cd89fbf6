# Each run of bad states is short enough to ride out, but there are too many.
format: 1
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.3, 0, 0]}
  - {at_s: 0.5, for_s: 0.06, every_s: 0.08, inject: nan_sensor, sensor: gyro}
expect:
  - {to_s: 0.8, mode: policy}
  - {from_s: 0.8, within_s: 0.3, to_s: 1.5, fault: state_implausible}
