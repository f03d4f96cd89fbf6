# Targets that ask too much torque are eased, which is no fault.
format: 1
robot: parts/weak-robot.yaml
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.5, 0, 0]}
expect:
  - {mode: policy, count: {torque_clamp: {min: 1}}}
  - {count: {torque_clamp: {min: 5}}, only: [bridge, network]} # position servos keep closer to their targets
