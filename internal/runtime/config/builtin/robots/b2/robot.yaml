# Unitree B2, from the maker's published figures.
format: 1
name: b2
urdf: b2.urdf.tmpl
joints: # as Unitree's SDK numbers the motors
  [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
   RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint]
rest_pose: {"*_hip_joint": 0, "*_thigh_joint": 1.26, "*_calf_joint": -2.78}
stand_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.6}
stand_gains: {kp: 1000, kd: 10} # as in Unitree's example
damping_kd: 25
armature: 0.1
friction: 1.5
factory: # with --network
  hardware: {unitree_dds: {motor_mode: 10}} # as in Unitree's C++ examples; their Python one sends 1
