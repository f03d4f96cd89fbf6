# One leg on a test stand, with no URDF.
format: 1
name: bench
joints: [hip, knee]
limits:
  position: {hip: [-1.0, 3.4], knee: [-2.7, -0.8]}
  torque: [23.7, 30]
  velocity: 20
rest_pose: [1.3, -2.6]
stand_pose: {hip: 0.8, knee: -1.5}
stand_gains: {kp: 40, kd: 2}
sensors: [torque, temperature]
