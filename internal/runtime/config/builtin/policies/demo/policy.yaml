# Trot's demo policy, for the demo robot in the simulator only: it has never driven a real robot.
# examples/train makes policy.onnx; the numbers here repeat those of its robot.py.
format: 1
rate_hz: 50
joints: [
  FR_hip_joint, FR_thigh_joint, FR_calf_joint,
  FL_hip_joint, FL_thigh_joint, FL_calf_joint,
  RR_hip_joint, RR_thigh_joint, RR_calf_joint,
  RL_hip_joint, RL_thigh_joint, RL_calf_joint]
default_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.8, "*_calf_joint": -1.6}
gains: {kp: 25, kd: 0.6}
commands:
  - {name: vx, range: [-0.6, 0.6]}
  - {name: vy, range: [-0.3, 0.3]}
  - {name: yaw_rate, range: [-1, 1]}
observations:
  obs:
    terms:
      - {term: command, scale: [2, 2, 1]}
      - {term: angular_velocity, scale: 0.25}
      - {term: gravity}
      - {term: joint_position}
      - {term: joint_velocity, scale: 0.05}
      - {term: last_action}
      - {term: phase, period_s: 0.4}
networks:
  - {name: actor, file: policy.onnx, inputs: {obs: obs}}
action: {from: actor.actions, scale: 0.25}
