biped/walker:
  model_name: "walker.pt"
  num_observations: 11
  observations: ["commands", "dof_vel", "actions"]
  observations_history: [0, 2]
  observations_history_priority: "term"
  clip_obs: 50.0
  clip_actions_lower: [-1, -2, -3, -4]
  clip_actions_upper: [1, 2, 3, 5]
  rl_kp: [10, 11, 12, 13]
  rl_kd: [0.1, 0.2, 0.3, 0.4]
  action_scale: [0.125, 0.25, 0.125, 0.25]
  dof_vel_scale: 0.01
  commands_scale: [2.0, 2.0, 0.25]
  default_dof_pos: [0.5, -0.5, 1.0, -1.0]
  joint_mapping: [2, 0, 3, 1]
