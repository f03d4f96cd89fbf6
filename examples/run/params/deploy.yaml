# A sample of the file that unitree_rl_lab leaves in a training run, for the guides to import.
#
# The network beside it is Trot's demo policy, which examples/train taught on a robot of 4.5 kg. With these stiffer
# gains it also walks a simulated Go2. IT IS FOR THE SIMULATOR ONLY: never run it on a real robot.
joint_ids_map: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
step_dt: 0.02
stiffness: [60, 60, 60, 60, 60, 60, 60, 60, 60, 60, 60, 60]
damping: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
default_joint_pos: &pose [0, 0.8, -1.6, 0, 0.8, -1.6, 0, 0.8, -1.6, 0, 0.8, -1.6]
commands:
  base_velocity:
    ranges: {lin_vel_x: [-0.6, 0.6], lin_vel_y: [-0.3, 0.3], ang_vel_z: [-1, 1]}
actions:
  JointPositionAction: {scale: 0.25, offset: *pose}
observations:
  velocity_commands: {params: {command_name: base_velocity}, scale: [2, 2, 1]}
  base_ang_vel: {params: {}, scale: 0.25}
  projected_gravity: {params: {}, scale: 1}
  joint_pos_rel: {params: {}, scale: 1}
  joint_vel_rel: {params: {}, scale: 0.05}
  last_action: {params: {}, scale: 1}
  gait_phase: {params: {period: 0.4}, scale: 1}
