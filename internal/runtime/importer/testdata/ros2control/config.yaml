model_name: "mine.pt"
decimation: 5
num_observations: 11
observations: ["commands", "dof_vel", "actions"]
observations_history: [1, 0]
clip_obs: 50.0
clip_actions_lower: [-1, -2, -3, -4]
clip_actions_upper: [5, 6, 7, 8]
rl_kp: [10, 11, 12, 13]
rl_kd: [0.1, 0.2, 0.3, 0.4]
hip_scale_reduction: 0.5
hip_scale_reduction_indices: [0, 2]
action_scale: 0.25
dof_vel_scale: 0.05
commands_scale: [2.0, 2.0, 0.25]
