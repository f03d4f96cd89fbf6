controller_manager:
  ros__parameters:
    update_rate: 400
other_controller:
  ros__parameters:
    repeat_action: 2
    joint_names: [a, b, c, d]
    model_path: other.json
neural_controller:
  ros__parameters:
    repeat_action: 10
    joint_names: [l_hip, r_hip, l_knee, r_knee]
    action_types: [position, position, position, position]
    kps: [1, 1, 1, 1]
    kds: [0.1, 0.2, 0.3, 0.4]
    model_path: "$(find-pkg-share neural_controller)/launch/walker.json"
