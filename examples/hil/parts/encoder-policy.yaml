# It has a slow network, as a policy with a camera does: echo.onnx returns its three inputs.
format: 1
rate_hz: 50
joints: [FR_calf_joint, FL_calf_joint, RR_calf_joint]
default_pose: -1.6
gains: {kp: 25, kd: 0.6}
observations:
  obs:
    terms: [{term: command}]
networks:
  - {name: encoder, file: echo.onnx, inputs: {obs: obs}, every_ticks: 5}
  - {name: actor, file: echo.onnx, inputs: {obs: encoder.actions}}
action: {from: actor.actions, clip: 1, scale: 0.25}
