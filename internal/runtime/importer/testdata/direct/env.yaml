sim:
  dt: 0.005
decimation: 2
scene:
  num_envs: 4096
observation_space: 24
action_scale: 0.5
history_length: 5
desired_clip_actions: 3.0
robot:
  init_state:
    joint_pos:
      .*_knee: -1.5
  actuators:
    legs:
      joint_names_expr: [.*]
      stiffness: 25.0
      damping: 2.0
