# At 1 m/s a Go2W's states stop coming. The first tick without one brakes the wheels.
format: 1
robot: ../parts/go2w-on-dds.yaml
policy: ../parts/rolling-policy.yaml
noise: true
duration_s: 3.5
timeline:
  - {at_s: 0, command: [1, 0, 0]}
  - {at_s: 1.5, inject: drop, direction: to_host}
expect:
  - {from_s: 1.2, to_s: 1.5, wheels_driven: true, speed: {vx: [0.85, 1.1]}}
  - {from_s: 1.5, within_s: 0.05, to_s: 3.5, wheels_driven: false}
  - {from_s: 1.5, within_s: 0.12, to_s: 3.5, mode: damping, safe: true}
  - {from_s: 3, speed: {vx: [-0.05, 0.05]}}
