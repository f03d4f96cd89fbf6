# Unitree Go1, from the maker's published figures.
format: 1
name: go1
urdf: go1.urdf.tmpl
joints: # as Unitree's SDK numbers the motors
  [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
   RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint]
rest_pose: {"*_hip_joint": 0, "*_thigh_joint": 1.3, "*_calf_joint": -2.65}
stand_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.6}
stand_gains: {kp: 60, kd: 3}
damping_kd: 3
armature: 0.005
friction: {"*_calf_joint": 1.0, "*": 0.3}
factory:
  hardware: {unitree_udp: {layout: go1}}
