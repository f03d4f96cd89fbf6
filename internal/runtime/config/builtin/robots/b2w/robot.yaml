# Unitree B2W, from the maker's published figures.
format: 1
name: b2w
urdf: b2w.urdf.tmpl
joints: # as Unitree's SDK numbers the motors
  [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
   RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint,
   FR_foot_joint, FL_foot_joint, RR_foot_joint, RL_foot_joint]
wheel_radius: 0.113
rest_pose: {"*_hip_joint": 0, "*_thigh_joint": 1.03, "*_calf_joint": -2.78} # on its knees and wheels
stand_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.6}
stand_gains: # the legs' as in Unitree's example
  kp: 1000
  kd: {"*_foot_joint": 3, "*": 10}
damping_kd: {"*_foot_joint": 3, "*": 25}
armature: {"*_foot_joint": 0.02, "*": 0.1}
friction: {"*_foot_joint": 0.3, "*": 1.5}
factory: # with --network
  hardware: {unitree_dds: {}}
