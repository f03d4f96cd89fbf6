# The demo robot with an IMU that gives no acceleration.
format: 1
base: demo
sensors: [torque, temperature, voltage]
