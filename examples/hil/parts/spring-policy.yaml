# Holds the demo robot's knees up by torque, as a spring would: echo4.onnx returns its four inputs.
format: 1
rate_hz: 50
joints: [FR_calf_joint, FL_calf_joint, RR_calf_joint, RL_calf_joint]
default_pose: -1.6
gains: {kp: 0, kd: 1}
observations:
  obs:
    terms: [{term: joint_position}]
networks:
  - {name: actor, file: echo4.onnx, inputs: {obs: obs}}
action: {from: actor.actions, control: torque, scale: -30}
