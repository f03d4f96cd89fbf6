# One bad action brakes the wheels for one tick, and the robot drives on.
format: 1
robot: go2w
policy: ../parts/rolling-policy.yaml
noise: true
duration_s: 2.5
timeline:
  - {at_s: 0, command: [1, 0, 0]}
  - {at_s: 1.5, for_s: 0.02, inject: nan_action}
expect:
  - {mode: policy, fell: false}
  - {from_s: 1.51, to_s: 1.52, wheels_driven: false, held: true}
  - {from_s: 2, wheels_driven: true, speed: {vx: [0.85, 1.1]}}
