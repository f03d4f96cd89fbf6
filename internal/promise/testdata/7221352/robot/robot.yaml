# Trot's demo robot. It exists only in simulation.
format: 1
name: demo
urdf: demo.urdf
joints:
  - FR_hip_joint
  - FR_thigh_joint
  - FR_calf_joint
  - FL_hip_joint
  - FL_thigh_joint
  - FL_calf_joint
  - RR_hip_joint
  - RR_thigh_joint
  - RR_calf_joint
  - RL_hip_joint
  - RL_thigh_joint
  - RL_calf_joint
# Folded, with the belly and the feet on the floor.
rest_pose: {"*_hip_joint": 0, "*_thigh_joint": 1.2, "*_calf_joint": -2.75}
stand_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.6}
stand_gains: {kp: 40, kd: 1}
damping_kd: 1
