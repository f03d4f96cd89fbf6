# Position servos take no torque, so the run is refused before it arms.
format: 1
robot: ../../robots/dynamixel.yaml
policy: ../parts/spring-policy.yaml
refused: its position servo is sent an angle alone
