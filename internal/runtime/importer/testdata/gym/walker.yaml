policy_path: "{LEGGED_GYM_ROOT_DIR}/logs/walker/exported/policies/policy_1.pt"
control_dt: 0.01
leg_joint2motor_idx: [2, 0, 3, 1]
kps: [10, 11, 12, 13]
kds: [0.1, 0.2, 0.3, 0.4]
default_angles: [0.5, -0.5,
                 1, -1]
ang_vel_scale: 0.2
dof_pos_scale: 1.0
dof_vel_scale: 0.05
action_scale: 0.25
cmd_scale: [3.0, 3.0, 0.5]
max_cmd: [0.8, 0.5, 1.5]
num_actions: 4
num_obs: 24
