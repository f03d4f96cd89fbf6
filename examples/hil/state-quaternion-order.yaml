# An IMU that sends x, y, z, w hides a fall from the tilt stop. The gyro gives it away.
format: 1
start: passive
duration_s: 5
timeline:
  - {at_s: 0, inject: swapped_quaternion}
  - {at_s: 0.5, do: stand}
  - {at_s: 4, inject: push, velocity_m_s: [0, 4, 0]}
expect:
  - {from_s: 4, within_s: 0.5, to_s: 5, fault: state_implausible, message: attitude, safe: true}
