num_dofs: 4
action_scale: 0.5
mjw_joint_names: [l_hip, l_knee, r_hip, r_knee]
physx_joint_names: [l_hip, r_hip, l_knee, r_knee]
mjw_joint_pos: [0.1, 0.2, 0.3, 0.4]
mjw_joint_stiffness: [10.0, 20.0, 30.0, 40.0]
mjw_joint_damping: [1.0, 2.0, 3.0, 4.0]
mjw_joint_armature: [0.01, 0.02, 0.03, 0.04]
