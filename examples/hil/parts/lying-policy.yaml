# It holds the legs folded, so the robot lies on its belly.
format: 1
rate_hz: 50
joints: [FR_thigh_joint, FL_thigh_joint, RR_thigh_joint, RL_thigh_joint,
         FR_calf_joint, FL_calf_joint, RR_calf_joint, RL_calf_joint]
default_pose: {"*_thigh_joint": 1.2, "*_calf_joint": -2.75}
gains: {kp: 25, kd: 0.6}
observations:
  obs:
    terms: [{term: command}]
networks:
  - {name: actor, file: echo.onnx, inputs: {obs: obs}}
action: {from: actor.actions, joints: [FR_calf_joint, FL_calf_joint, RR_calf_joint], scale: 0.25}
