# The demo robot with weaker motors.
format: 1
base: demo
limits: {torque: 4}
