# Unitree Aliengo, from the maker's published figures.
format: 1
name: aliengo
urdf: aliengo.urdf.tmpl
joints: # as Unitree's SDK numbers the motors
  [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
   RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint]
rest_pose: {"*_hip_joint": 0, "*_thigh_joint": 1.34, "*_calf_joint": -2.68}
stand_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.6}
stand_gains: {kp: 120, kd: 6}
damping_kd: 6
armature: 0.01
friction: 0.2
factory:
  hardware: {unitree_udp: {layout: a1}}
