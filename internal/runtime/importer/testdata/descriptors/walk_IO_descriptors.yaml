actions:
- name: joint_position_action
  full_path: isaaclab.envs.mdp.actions.joint_actions.JointPositionAction
  joint_names: [l_hip, r_hip, l_knee, r_knee]
  scale: 0.5
  offset: [0.1, 0.0, -1.5, -1.5]
  clip: null
  shape: [4]
articulations:
  robot:
    joint_names: [l_hip, r_hip, l_knee, r_knee]
    default_joint_pos: [0.1, 0.0, -1.5, -1.5]
    default_joint_stiffness: [30.0, 30.0, 30.0, 30.0]
    default_joint_damping: [0.7, 0.7, 0.7, 0.7]
observations:
  policy:
  - name: projected_gravity
    full_path: isaaclab.envs.mdp.observations.projected_gravity
    overloads: {clip: null, scale: null, history_length: 0, flatten_history_dim: true}
    shape: [3]
  - name: generated_commands
    full_path: isaaclab.envs.mdp.observations.generated_commands
    overloads: {clip: null, scale: null, history_length: 0, flatten_history_dim: true}
    shape: [3]
  - name: joint_pos_rel
    full_path: isaaclab.envs.mdp.observations.joint_pos_rel
    joint_names: [r_knee, l_hip]
    joint_pos_offsets: [-1.5, 0.1]
    overloads: {clip: [-3.0, 3.0], scale: 2.0, history_length: 3, flatten_history_dim: true}
    shape: [2]
scene: {dt: 0.01, physics_dt: 0.005, decimation: 2}
