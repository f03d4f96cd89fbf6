# Unitree Go2W, from published figures.
format: 1
name: go2w
urdf: go2w.urdf.tmpl
joints: # as Unitree's SDK numbers the motors
  [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
   RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint,
   FR_foot_joint, FL_foot_joint, RR_foot_joint, RL_foot_joint]
rest_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.9, "*_calf_joint": -2.68} # on its knees and wheels
stand_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.55}
stand_gains: # the legs' as in Unitree's example
  kp: 70
  kd: {"*_foot_joint": 0.5, "*": 5}
damping_kd: {"*_foot_joint": 0.5, "*": 3}
armature: 0.01
friction: 0.2
factory: # with --network
  hardware: {unitree_dds: {}}
  safety:
    temperature_warn_c: 80 # a healthy robot's motors have been seen at 78
    temperature_limit_c: 85
    battery_warn_v: 25
    battery_limit_v: 24 # 3 V for each of eight cells
