controller_manager:
  ros__parameters:
    update_rate: 1000
unitree_guide_controller:
  ros__parameters:
    update_rate: 200
    joints: [l_hip, l_knee, r_hip, r_knee]
rl_quadruped_controller:
  ros__parameters:
    update_rate: 500
    joints: [r_hip, r_knee, l_hip, l_knee]
    stand_pos: [0.1, 0.2, 0.3, 0.4]
