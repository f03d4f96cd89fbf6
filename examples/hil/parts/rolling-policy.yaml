# Drives a Go2W straight, on stiff legs: echo4.onnx returns its four inputs, and a wheel's radius is 1 / 11.63 m.
format: 1
rate_hz: 50
joints: [FR_foot_joint, FL_foot_joint, RR_foot_joint, RL_foot_joint]
default_pose: 0
gains: {kp: 0, kd: 0.5}
observations:
  obs:
    terms: [{term: command, commands: [vx, vx, vx, vx]}]
networks:
  - {name: actor, file: echo4.onnx, inputs: {obs: obs}}
action: {from: actor.actions, control: speed, scale: 11.63}
