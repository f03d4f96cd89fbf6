# Twelve GO-M8010-6 motors on a four-channel RS-485 adapter, a leg to a bus.
# These motors keep their last command if the host stops. bridge.yaml is the safer way to drive them.
format: 1
base: demo # for your own robot, give `urdf` and `joints` instead
hardware:
  buses:
    fr: {type: m8010, port: /dev/ttyUSB0, accept_no_watchdog: true}
    fl: {type: m8010, port: /dev/ttyUSB1, accept_no_watchdog: true}
    rr: {type: m8010, port: /dev/ttyUSB2, accept_no_watchdog: true}
    rl: {type: m8010, port: /dev/ttyUSB3, accept_no_watchdog: true}
  motors: # directions and zeros are made up: `trot calibrate` finds yours
    FR_hip_joint:   {bus: rl, id: 0, direction: 1, zero_rad: 0.2543}
    FR_thigh_joint: {bus: rl, id: 1, direction: -1, zero_rad: 0.6533}
    FR_calf_joint:  {bus: rl, id: 2, direction: -1, zero_rad: 0.0293}
    FL_hip_joint:   {bus: fl, id: 0, direction: -1, zero_rad: 0.5509}
    FL_thigh_joint: {bus: fl, id: 1, direction: 1, zero_rad: 0.152}
    FL_calf_joint:  {bus: fl, id: 2, direction: 1, zero_rad: 0.2732}
    RR_hip_joint:   {bus: rr, id: 0, direction: -1, zero_rad: 0.9752}
    RR_thigh_joint: {bus: rr, id: 1, direction: -1, zero_rad: 0.4833}
    RR_calf_joint:  {bus: rr, id: 2, direction: -1, zero_rad: 0.8874}
    RL_hip_joint:   {bus: fr, id: 0, direction: -1, zero_rad: 0.0972}
    RL_thigh_joint: {bus: fr, id: 1, direction: 1, zero_rad: 0.7505}
    RL_calf_joint:  {bus: fr, id: 2, direction: 1, zero_rad: 0.5421}
  imu: {type: witmotion, port: /dev/ttyUSB4, mounting_deg: [0, 0, -90]}
