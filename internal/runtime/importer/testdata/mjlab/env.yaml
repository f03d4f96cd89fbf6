# The model's order is l_hip, r_hip, l_knee, r_knee, and is in its metadata.
decimation: 2
scene:
  entities:
    robot:
      spec_fn: !!python/name:mine.%3Clambda%3E ''
      articulation:
        actuators: !!python/tuple
        - target_names_expr: !!python/tuple
          - .*_knee
          transmission_type: &id001 !!python/object/apply:mine.Kind
          - joint
          stiffness: 35.75
          damping: 2.25
        - target_names_expr: !!python/tuple []
          transmission_type: *id001
          base_cfg:
            target_names_expr: !!python/tuple
            - .*_hip
            stiffness: 15.5
            damping: 1.0
observations:
  actor:
    terms:
      spin:
        func: &id002 !!python/name:mjlab.envs.mdp.observations.builtin_sensor ''
        params:
          sensor_name: robot/imu_ang_vel
        clip: !!python/tuple
        - -9.0
        - 9.0
        scale: 0.0625
        history_length: 2
      command:
        func: !!python/name:mjlab.envs.mdp.observations.generated_commands ''
        params:
          command_name: twist
      beat:
        func: !!python/name:mine.phase ''
        params: {period: 0.6, command_name: twist}
      joint_pos:
        func: !!python/name:mjlab.envs.mdp.observations.joint_pos_rel ''
        params:
          asset_cfg: {name: robot, joint_names: [r_.*, l_.*], preserve_order: true}
      actions:
        func: !!python/name:mjlab.envs.mdp.observations.last_action ''
        params: {action_name: joint_pos}
    history_length: null
    nan_policy: disabled
  critic:
    terms:
      base_lin_vel:
        func: *id002
actions:
  joint_pos:
    actuator_names: !!python/tuple
    - .*_knee
    - .*_hip
    scale:
      .*_knee: 0.2485
      .*_hip: 0.3727
    clip:
      l_knee: !!python/tuple [-2.0, 0.0]
    offset: 0.5
    preserve_order: false
    use_default_offset: true
sim:
  mujoco:
    timestep: 0.005
commands:
  twist:
    ranges: {lin_vel_x: [-0.5, 1.5], lin_vel_y: [-0.25, 0.25], ang_vel_z: [-2.0, 2.0]}
