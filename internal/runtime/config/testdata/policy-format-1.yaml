# Every key of format 1. Later releases must read this file as they do today, so never edit it.
format: 1
name: sample
rate_hz: 100
joints: [left_hip, left_knee, tail]
default_pose: {"*_hip": 0.5, "*": -1}
gains: {kp: [20, 30, 5], kd: 0.5}
commands:
  - {name: vx, range: [-0.5, 2]}
  - {name: yaw_rate}
  - {name: f, default: 3, range: [2, 4]}
  - {name: half, default: 0.5}
observations:
  past:
    terms:
      - {term: joint_position, joints: [tail], absolute: true, frames: 1}
      - {term: joint_velocity, scale: {tail: 1, "*": 0.05}, clip: [-10, 20], clip_first: true}
    history: {frames: 2, layout: by_term, order: newest_first, fill: first}
    clip: 100
  sparse:
    terms: [{term: last_action, delay: 1, joints: [left_knee]}]
    history: {ages: [0, 2]}
  now:
    terms:
      - {term: command, commands: [yaw_rate, vx], scale: [0.25, 2], offset: 1}
      - {term: linear_velocity}
      - {term: angular_velocity}
      - {term: gravity}
      - {term: acceleration}
      - {term: quaternion, order: xyzw}
      - {term: phase, period_s: 0.8, start_tick: 1}
      - {term: gait_clock, commands: [f, half, half, half, half], pacing: true}
      - {term: foot_contact, feet: [toe], threshold_n: 5}
      - {term: constant, values: [7]}
      - {term: external, name: scan, size: 2, max_age_s: 0.5}
networks:
  - name: actor
    file: actor.onnx
    golden: golden.npz
    inputs: {obs: [now, past, "sparse[0:2]"]}
    state: {h_in: h_out, c_in: c_out}
action:
  from: "actor.actions[0:2]"
  joints: [left_knee, left_hip]
  clip: [[-1, 2], [-3, 4]]
  scale: 0.25
  offset: [-1, 0.4]
  smoothing: 0.25
  target_clip: {left_hip: 2}
