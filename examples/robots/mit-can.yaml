# Twelve Damiao DM4310 motors in MIT mode, on two slcan adapters with native USB, such as CANables.
# For Damiao's own USB adapter give each bus `carrier: damiao_usb`, and for a network interface `carrier: socketcan`.
format: 1
base: demo # for your own robot, give `urdf` and `joints` instead
hardware:
  buses:
    front:
      type: mit_can
      port: /dev/ttyACM0
      dialect: damiao
      # Both must be what is set in the motors. A Damiao is asked, and refused if it differs.
      ranges: {position_rad: 12.5, velocity_rad_s: 30, torque_nm: 10}
      motor_timeout_s: 0.1
    rear:
      type: mit_can
      port: /dev/ttyACM1
      dialect: damiao
      ranges: {position_rad: 12.5, velocity_rad_s: 30, torque_nm: 10}
      motor_timeout_s: 0.1
  motors: # directions and zeros are made up: `trot calibrate` finds yours
    FR_hip_joint:   {bus: front, id: 1, direction: 1, zero_rad: 0.12}
    FR_thigh_joint: {bus: front, id: 2, direction: -1, zero_rad: 0.47}
    FR_calf_joint:  {bus: front, id: 3, direction: -1, zero_rad: 0.81}
    FL_hip_joint:   {bus: front, id: 4, direction: 1, zero_rad: 0.33}
    FL_thigh_joint: {bus: front, id: 5, direction: 1, zero_rad: 0.9}
    FL_calf_joint:  {bus: front, id: 6, direction: 1, zero_rad: 0.05}
    RR_hip_joint:   {bus: rear, id: 1, direction: -1, zero_rad: 0.68}
    RR_thigh_joint: {bus: rear, id: 2, direction: -1, zero_rad: 0.21}
    RR_calf_joint:  {bus: rear, id: 3, direction: -1, zero_rad: 0.56}
    RL_hip_joint:   {bus: rear, id: 4, direction: -1, zero_rad: 0.74}
    RL_thigh_joint: {bus: rear, id: 5, direction: 1, zero_rad: 0.39}
    RL_calf_joint:  {bus: rear, id: 6, direction: 1, zero_rad: 0.15}
  imu: {type: witmotion, port: /dev/ttyUSB0, mounting_deg: [0, 0, 180]}
