# A servo that has shut down keeps its error. Clearing the fault reboots it, and the robot then stands again.
format: 1
robot: ../../robots/dynamixel.yaml
duration_s: 9
timeline:
  - {at_s: 0.5, for_s: 0.1, inject: motor_error, joint: RL_thigh_joint}
  - {at_s: 3, do: clear}
  - {at_s: 4.5, do: stand}
expect:
  - {from_s: 0.5, within_s: 0.06, to_s: 3, fault: motor_error, message: RL_thigh_joint is drawing too much, safe: true}
  - {from_s: 8.5, to_s: 9, mode: stand, armed: true, fell: false}
