# A knee that jams in a walk makes the robot sit down.
format: 1
duration_s: 6
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 1, inject: jam, joint: FR_calf_joint}
expect:
  - {to_s: 1, mode: policy}
  - {from_s: 1, warning: joint_stuck}
  - {from_s: 1, within_s: 4.5, mode: sitting_down}
