# A policy that needs an accelerometer is refused on a robot without one.
format: 1
robot: parts/no-accelerometer-robot.yaml
policy: parts/accelerometer-policy.yaml
refused: observes acceleration, which the robot cannot give
