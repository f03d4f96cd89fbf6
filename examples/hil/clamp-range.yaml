# Targets beyond a joint's range are clamped, which is no fault.
format: 1
needs: demo_policy
robot: parts/stiff-knees-robot.yaml
duration_s: 1.5
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
expect:
  - {mode: policy, count: {range_clamp: {min: 10}}}
