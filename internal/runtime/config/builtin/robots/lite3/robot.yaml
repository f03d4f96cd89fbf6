# DeepRobotics Lite3, from the maker's published figures.
format: 1
name: lite3
urdf: lite3.urdf.tmpl
joints: # as the maker's SDK numbers the motors
  [FL_HipX_joint, FL_HipY_joint, FL_Knee_joint, FR_HipX_joint, FR_HipY_joint, FR_Knee_joint,
   HL_HipX_joint, HL_HipY_joint, HL_Knee_joint, HR_HipX_joint, HR_HipY_joint, HR_Knee_joint]
rest_pose: {"*_HipX_joint": 0, "*_HipY_joint": -1.22, "*_Knee_joint": 2.75}
stand_pose: {"*_HipX_joint": 0, "*_HipY_joint": -0.8, "*_Knee_joint": 1.6}
stand_gains: {kp: 60, kd: 2.5}
damping_kd: 3
armature: 0.005
friction: 0.2
factory:
  hardware: {lite3: {}}
  safety: {hold_s: 0.18} # the states of a working robot have been seen to pause for 150 ms
