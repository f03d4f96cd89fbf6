# The simulator's order is l_hip, r_hip, l_knee, r_knee, and is not in this file.
sim:
  dt: 0.005
decimation: 4
scene:
  robot:
    init_state:
      joint_pos:
        l_hip: 0.1
        .*_knee: -1.5
      joint_vel:
        .*: 0.0
    actuators:
      hips:
        joint_names_expr:
        - .*_hip
        stiffness: 25.0
        damping: 0.5
      knees:
        joint_names_expr:
        - '[lr]_knee'
        stiffness:
          l_.*: 40
          r_.*: 41
        damping: 1
  height_scanner:
    pattern_cfg:
      resolution: 0.1
      size: !!python/tuple
      - 0.3
      - 0.1
observations:
  policy:
    concatenate_terms: true
    enable_corruption: true
    history_length: null
    flatten_history_dim: true
    base_lin_vel: null
    spin:
      func: isaaclab.envs.mdp.observations:base_ang_vel
      params: {}
      modifiers: null
      clip: !!python/tuple
      - -9.0
      - 9.0
      scale: 0.25
      history_length: 0
    velocity_commands:
      func: isaaclab.envs.mdp.observations:generated_commands
      params:
        command_name: base_velocity
    joint_pos:
      func: isaaclab.envs.mdp.observations:joint_pos_rel
      params:
        asset_cfg:
          name: robot
          joint_names: [r_.*, l_.*]
          joint_ids: !!python/object/apply:builtins.slice
          - null
          - null
          - null
          preserve_order: true
    joint_vel:
      func: isaaclab.envs.mdp.observations:joint_vel_rel
      params:
        asset_cfg: {name: robot, joint_names: [r_knee, l_hip], preserve_order: false}
    actions:
      func: isaaclab.envs.mdp.observations:last_action
      params: {}
    heights:
      func: isaaclab.envs.mdp.observations:height_scan
      params:
        sensor_cfg: {name: height_scanner}
  critic:
    secret:
      func: mine:privileged
actions:
  joint_pos:
    class_type: isaaclab.envs.mdp.actions.joint_actions:JointPositionAction
    joint_names:
    - .*
    scale:
      .*_hip: 0.125
      ^(?!.*_hip).*: 0.25
    offset: 7.0
    clip:
      .*_knee: !!python/tuple [-2.0, 0.0]
    preserve_order: false
    use_default_offset: true
commands:
  base_velocity:
    ranges: {lin_vel_x: [-0.1, 0.1], lin_vel_y: [-0.1, 0.1], ang_vel_z: [-0.1, 0.1]}
    limit_ranges: {lin_vel_x: [-0.5, 1.5], lin_vel_y: [-0.25, 0.25], ang_vel_z: [-2.0, 2.0]}
