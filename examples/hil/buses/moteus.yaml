# The robot stands up and walks on moteus controllers. One then falls silent: it is named, and all are damped.
format: 1
robot: ../../robots/moteus.yaml
duration_s: 4.5
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {at_s: 4, inject: silent_motor, joint: RL_calf_joint}
expect:
  - {to_s: 4, mode: policy, fell: false, safe: false, max_latency_s: 0.01, count: {link_errors: 0}}
  - {from_s: 1.5, to_s: 4, speed: {vx: [0.3, 0.5]}}
  - {from_s: 4, within_s: 0.08, to_s: 4.5, fault: motor_error, message: RL_calf_joint is silent, safe: true}
