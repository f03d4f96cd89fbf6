# A wheel that jams makes the robot sit down.
format: 1
robot: go2w
policy: ../parts/rolling-policy.yaml
noise: true
duration_s: 6.5
timeline:
  - {at_s: 0, command: [1, 0, 0]}
  - {at_s: 1, inject: jam, joint: RL_foot_joint}
expect:
  - {to_s: 1, warning: none}
  - {from_s: 1, warning: joint_stuck}
  - {from_s: 1, within_s: 4.5, mode: sitting_down}
