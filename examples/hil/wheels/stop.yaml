# At 1 m/s the operator stops the robot. Clearing that drives no wheel.
format: 1
robot: go2w
policy: ../parts/rolling-policy.yaml
noise: true
duration_s: 3.5
timeline:
  - {at_s: 0, command: [1, 0, 0]}
  - {at_s: 1.5, do: stop}
  - {at_s: 2.5, do: clear}
expect:
  - {from_s: 1.2, to_s: 1.5, wheels_driven: true, speed: {vx: [0.85, 1.1]}}
  - {from_s: 1.5, within_s: 0.01, to_s: 3.5, wheels_driven: false}
  - {from_s: 1.5, within_s: 0.01, to_s: 2.5, fault: stopped, safe: true}
  - {from_s: 3, speed: {vx: [-0.05, 0.05]}}
