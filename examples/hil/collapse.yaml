# A policy that has the robot on its belly is stopped, though the body is level.
format: 1
needs: demo_robot
policy: parts/lying-policy.yaml
duration_s: 0.6
expect:
  - {within_s: 0.35, to_s: 0.6, fault: collapsed, safe: true}
  - {max_tilt_rad: 0.2}
