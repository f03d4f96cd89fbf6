# Joints that keep moving at over twice their limit make the robot sit down.
format: 1
robot: parts/slow-joints-robot.yaml
duration_s: 2
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
expect:
  - {warning: overspeed}
  - {within_s: 1.5, mode: sitting_down}
  - {fault: none, count: {overspeed: {min: 10}}}
