# Four joints in an order that is not its own inverse; the gains are in the hardware's.
joint_ids_map: [2, 0, 3, 1]
step_dt: 0.02
stiffness: [10.0, 11.0, 12.0, 13.0]
damping: [0.1, 0.2, 0.3, 0.4]
default_joint_pos: [0.5, -0.5, 1.0, -1.0]
commands:
  base_velocity:
    ranges:
      lin_vel_x: [-0.5, 1.5]
      lin_vel_y: [-0.25, 0.25]
      ang_vel_z: [-2.0, 2.0]
      heading: null
actions:
  JointPositionAction:
    clip: [[-1.0, 1.0], [-2.0, 2.0], [-.inf, 3.0], [-4.0, 4.0]]
    joint_names: [.*]
    scale: [0.1, 0.2, 0.3, 0.4]
    offset: [0.5, -0.5, 1.0, -1.0]
    joint_ids: !!python/object/apply:builtins.slice [null, null, null]
observations:
  base_ang_vel: {params: {}, clip: [-9, 9], scale: [0.2, 0.2, 0.2], history_length: 2}
  stick_commands: {params: {command_name: base_velocity}, clip: null, scale: [2.0, 2.0, 0.25], history_length: 1}
  joint_pos: {params: {asset_cfg: {joint_ids: [3, 1]}}, clip: null, scale: [1.0, 1.0], history_length: 1}
  gait_phase: {params: {period: 0.6}, clip: null, scale: [1.0, 1.0], history_length: 1}
  last_action: {params: {}, clip: null, scale: [1.0, 1.0, 1.0, 1.0], history_length: 1}
