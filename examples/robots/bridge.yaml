# Twelve GO-M8010-6 motors and a WitMotion IMU behind the firmware, which damps them if the host stops.
format: 1
base: go2 # for your own robot, give `urdf` and `joints` instead
hardware:
  bridge: {port: /dev/ttyUSB0, baud: 921600}
  motors: # directions and zeros are made up: `trot calibrate` finds yours
    FR_hip_joint:   {bus: 0, id: 0, direction: 1, zero_rad: 0.12}
    FR_thigh_joint: {bus: 0, id: 1, direction: -1, zero_rad: 0.47}
    FR_calf_joint:  {bus: 0, id: 2, direction: -1, zero_rad: 0.81}
    FL_hip_joint:   {bus: 1, id: 0, direction: 1, zero_rad: 0.33}
    FL_thigh_joint: {bus: 1, id: 1, direction: 1, zero_rad: 0.9}
    FL_calf_joint:  {bus: 1, id: 2, direction: 1, zero_rad: 0.05}
    RR_hip_joint:   {bus: 2, id: 0, direction: -1, zero_rad: 0.68}
    RR_thigh_joint: {bus: 2, id: 1, direction: -1, zero_rad: 0.21}
    RR_calf_joint:  {bus: 2, id: 2, direction: -1, zero_rad: 0.56}
    RL_hip_joint:   {bus: 3, id: 0, direction: -1, zero_rad: 0.74}
    RL_thigh_joint: {bus: 3, id: 1, direction: 1, zero_rad: 0.39}
    RL_calf_joint:  {bus: 3, id: 2, direction: 1, zero_rad: 0.15}
  imu: {mounting_deg: [0, 0, 90]}
