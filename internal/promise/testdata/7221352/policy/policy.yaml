# Imported from walker/deploy.yaml. Comments say where each value came from.
format: 1
rate_hz: 50 # deploy.yaml step_dt
joints: # joint_ids_map, through the order of robot demo
  [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint, RR_hip_joint,
   RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint]
default_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.6} # deploy.yaml default_joint_pos
gains:
  kp: 25 # deploy.yaml stiffness
  kd: 0.6 # deploy.yaml damping
commands: # deploy.yaml commands.base_velocity.ranges
  - {name: vx, range: [-0.6, 0.6]}
  - {name: vy, range: [-0.3, 0.3]}
  - {name: yaw_rate, range: [-1, 1]}
observations:
  obs:
    terms:
      - {term: command, scale: [2, 2, 1]} # deploy.yaml velocity_commands
      - {term: angular_velocity, scale: 0.25} # deploy.yaml base_ang_vel
      - {term: gravity} # deploy.yaml projected_gravity
      - {term: joint_position} # deploy.yaml joint_pos_rel
      - {term: joint_velocity, scale: 0.05} # deploy.yaml joint_vel_rel
      - {term: last_action} # deploy.yaml last_action
      - {term: phase, period_s: 0.4} # deploy.yaml gait_phase
networks:
  - name: actor
    file: policy.onnx
    inputs: {obs: obs}
action:
  from: actor.actions
  scale: 0.25 # deploy.yaml actions, scale
