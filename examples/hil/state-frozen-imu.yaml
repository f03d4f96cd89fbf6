# An IMU that repeats itself while the legs move is a fault.
format: 1
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 1, inject: frozen_sensor, sensor: imu}
expect:
  - {to_s: 1, mode: policy}
  - {from_s: 1, within_s: 0.2, to_s: 1.5, fault: state_frozen, message: IMU}
