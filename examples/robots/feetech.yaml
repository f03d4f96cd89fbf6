# Twelve Feetech STS3215 servos on one chain.
format: 1
base: demo # for your own robot, give `urdf` and `joints` instead
hardware:
  buses:
    legs:
      type: feetech
      port: /dev/ttyACM0
      accept_no_watchdog: true # they hold their last position if the host stops
      gains: {p: 32} # the servo's own, in place of the policy's kp and kd
  motors: # directions and zeros are made up: `trot calibrate` finds yours
    FR_hip_joint:   {bus: legs, id: 1, direction: 1, zero_rad: 0}
    FR_thigh_joint: {bus: legs, id: 2, direction: -1, zero_rad: 0.8}
    FR_calf_joint:  {bus: legs, id: 3, direction: -1, zero_rad: -1.6}
    FL_hip_joint:   {bus: legs, id: 4, direction: 1, zero_rad: 0}
    FL_thigh_joint: {bus: legs, id: 5, direction: 1, zero_rad: -0.8}
    FL_calf_joint:  {bus: legs, id: 6, direction: 1, zero_rad: 1.6}
    RR_hip_joint:   {bus: legs, id: 7, direction: -1, zero_rad: 0}
    RR_thigh_joint: {bus: legs, id: 8, direction: -1, zero_rad: 0.8}
    RR_calf_joint:  {bus: legs, id: 9, direction: -1, zero_rad: -1.6}
    RL_hip_joint:   {bus: legs, id: 10, direction: -1, zero_rad: 0}
    RL_thigh_joint: {bus: legs, id: 11, direction: 1, zero_rad: -0.8}
    RL_calf_joint:  {bus: legs, id: 12, direction: 1, zero_rad: 1.6}
  imu: {type: witmotion, port: /dev/ttyUSB0, mounting_deg: [180, 0, 0]}
