# Twelve RobStride RS02 motors on two SocketCAN interfaces. Trot sets each motor's timeout whenever it enables it.
# No id is used twice, so that interfaces that have changed places cannot drive the wrong legs.
format: 1
base: demo # for your own robot, give `urdf` and `joints` instead
hardware:
  buses:
    # For RobStride's own USB adapter, give `carrier: robstride_usb`, its serial port and `accept_no_checksum: true`.
    front: {type: robstride, carrier: socketcan, port: can0, model: RS02}
    rear: {type: robstride, carrier: socketcan, port: can1, model: RS02}
  motors: # directions and zeros are made up: `trot calibrate` finds yours
    FR_hip_joint:   {bus: front, id: 1, direction: 1, zero_rad: 0.12}
    FR_thigh_joint: {bus: front, id: 2, direction: -1, zero_rad: 0.47}
    FR_calf_joint:  {bus: front, id: 3, direction: -1, zero_rad: 0.81}
    FL_hip_joint:   {bus: front, id: 4, direction: 1, zero_rad: 0.33}
    FL_thigh_joint: {bus: front, id: 5, direction: 1, zero_rad: 0.9}
    FL_calf_joint:  {bus: front, id: 6, direction: 1, zero_rad: 0.05}
    RR_hip_joint:   {bus: rear, id: 7, direction: -1, zero_rad: 0.68}
    RR_thigh_joint: {bus: rear, id: 8, direction: -1, zero_rad: 0.21}
    RR_calf_joint:  {bus: rear, id: 9, direction: -1, zero_rad: 0.56}
    RL_hip_joint:   {bus: rear, id: 10, direction: -1, zero_rad: 0.74}
    RL_thigh_joint: {bus: rear, id: 11, direction: 1, zero_rad: 0.39}
    RL_calf_joint:  {bus: rear, id: 12, direction: 1, zero_rad: 0.15}
  imu: {type: witmotion, port: /dev/ttyUSB0, mounting_deg: [0, 0, 180]}
