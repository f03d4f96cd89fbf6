# Ctrl-C sits the robot down, disarms it and ends the run.
format: 1
duration_s: 4.5
timeline:
  - {at_s: 0, command: [0.3, 0, 0]}
  - {at_s: 0.5, do: signal}
expect:
  - {from_s: 0.5, within_s: 0.04, to_s: 3.5, mode: sitting_down}
  - {from_s: 3.5, within_s: 1, mode: passive, armed: false, exited: true}
  - {fault: none}
