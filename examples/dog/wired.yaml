# The robot that docs/guides/own-robot.md brings up: twelve RobStride motors on two CAN buses, and an IMU.
# `trot sim` emulates it from this file. It needs no calibration, since nobody can move an emulated robot by hand.
format: 1
base: demo
name: dog
hardware:
  buses:
    front: {type: robstride, carrier: socketcan, port: can0, model: RS02}
    rear: {type: robstride, carrier: socketcan, port: can1, model: RS02}
  motors:
    FR_hip_joint:   {bus: front, id: 1}
    FR_thigh_joint: {bus: front, id: 2}
    FR_calf_joint:  {bus: front, id: 3}
    FL_hip_joint:   {bus: front, id: 4}
    FL_thigh_joint: {bus: front, id: 5}
    FL_calf_joint:  {bus: front, id: 6}
    RR_hip_joint:   {bus: rear, id: 7}
    RR_thigh_joint: {bus: rear, id: 8}
    RR_calf_joint:  {bus: rear, id: 9}
    RL_hip_joint:   {bus: rear, id: 10}
    RL_thigh_joint: {bus: rear, id: 11}
    RL_calf_joint:  {bus: rear, id: 12}
  imu: {type: witmotion, port: /dev/ttyUSB0}
