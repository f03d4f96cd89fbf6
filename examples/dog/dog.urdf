<?xml version="1.0"?>
<!-- Trot's demo robot: 4.5 kg, with 0.15 m thighs and calves, low and wide so that it is hard to topple.
     It exists only in simulation. examples/train learns the demo policy on this file. -->
<robot name="demo">
  <link name="trunk">
    <inertial>
      <origin xyz="0 0 -0.02"/>
      <mass value="2.58"/>
      <inertia ixx="0.00636" ixy="0" ixz="0" iyy="0.0242" iyz="0" izz="0.0262"/>
    </inertial>
    <collision><origin xyz="0 0 -0.026"/><geometry><box size="0.36 0.14 0.1"/></geometry></collision>
  </link>

  <joint name="FR_hip_joint" type="revolute">
    <parent link="trunk"/><child link="FR_hip"/>
    <origin xyz="0.15 -0.07 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="8" velocity="20"/>
  </joint>
  <link name="FR_hip">
    <inertial>
      <origin xyz="0 -0.02 0"/>
      <mass value="0.2"/>
      <inertia ixx="8.33e-05" ixy="0" ixz="0" iyy="8.33e-05" iyz="0" izz="8.33e-05"/>
    </inertial>
  </link>
  <joint name="FR_thigh_joint" type="revolute">
    <parent link="FR_hip"/><child link="FR_thigh"/>
    <origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.7" upper="2.4" effort="8" velocity="20"/>
  </joint>
  <link name="FR_thigh">
    <inertial>
      <origin xyz="0 0 -0.04"/>
      <mass value="0.2"/>
      <inertia ixx="0.00039" ixy="0" ixz="0" iyy="0.00039" iyz="0" izz="3e-05"/>
    </inertial>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.015"/></geometry></collision>
  </link>
  <joint name="FR_calf_joint" type="revolute">
    <parent link="FR_thigh"/><child link="FR_calf"/>
    <origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.85" upper="-0.5" effort="8" velocity="20"/>
  </joint>
  <link name="FR_calf">
    <inertial>
      <origin xyz="0 0 -0.07"/>
      <mass value="0.06"/>
      <inertia ixx="0.000115" ixy="0" ixz="0" iyy="0.000115" iyz="0" izz="4e-06"/>
    </inertial>
  </link>
  <joint name="FR_foot_joint" type="fixed">
    <parent link="FR_calf"/><child link="FR_foot"/>
    <origin xyz="0 0 -0.15"/>
  </joint>
  <link name="FR_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.02"/>
      <inertia ixx="2.61e-06" ixy="0" ixz="0" iyy="2.61e-06" iyz="0" izz="2.61e-06"/>
    </inertial>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.018"/></geometry></collision>
  </link>

  <joint name="FL_hip_joint" type="revolute">
    <parent link="trunk"/><child link="FL_hip"/>
    <origin xyz="0.15 0.07 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="8" velocity="20"/>
  </joint>
  <link name="FL_hip">
    <inertial>
      <origin xyz="0 0.02 0"/>
      <mass value="0.2"/>
      <inertia ixx="8.33e-05" ixy="0" ixz="0" iyy="8.33e-05" iyz="0" izz="8.33e-05"/>
    </inertial>
  </link>
  <joint name="FL_thigh_joint" type="revolute">
    <parent link="FL_hip"/><child link="FL_thigh"/>
    <origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.7" upper="2.4" effort="8" velocity="20"/>
  </joint>
  <link name="FL_thigh">
    <inertial>
      <origin xyz="0 0 -0.04"/>
      <mass value="0.2"/>
      <inertia ixx="0.00039" ixy="0" ixz="0" iyy="0.00039" iyz="0" izz="3e-05"/>
    </inertial>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.015"/></geometry></collision>
  </link>
  <joint name="FL_calf_joint" type="revolute">
    <parent link="FL_thigh"/><child link="FL_calf"/>
    <origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.85" upper="-0.5" effort="8" velocity="20"/>
  </joint>
  <link name="FL_calf">
    <inertial>
      <origin xyz="0 0 -0.07"/>
      <mass value="0.06"/>
      <inertia ixx="0.000115" ixy="0" ixz="0" iyy="0.000115" iyz="0" izz="4e-06"/>
    </inertial>
  </link>
  <joint name="FL_foot_joint" type="fixed">
    <parent link="FL_calf"/><child link="FL_foot"/>
    <origin xyz="0 0 -0.15"/>
  </joint>
  <link name="FL_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.02"/>
      <inertia ixx="2.61e-06" ixy="0" ixz="0" iyy="2.61e-06" iyz="0" izz="2.61e-06"/>
    </inertial>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.018"/></geometry></collision>
  </link>

  <joint name="RR_hip_joint" type="revolute">
    <parent link="trunk"/><child link="RR_hip"/>
    <origin xyz="-0.15 -0.07 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="8" velocity="20"/>
  </joint>
  <link name="RR_hip">
    <inertial>
      <origin xyz="0 -0.02 0"/>
      <mass value="0.2"/>
      <inertia ixx="8.33e-05" ixy="0" ixz="0" iyy="8.33e-05" iyz="0" izz="8.33e-05"/>
    </inertial>
  </link>
  <joint name="RR_thigh_joint" type="revolute">
    <parent link="RR_hip"/><child link="RR_thigh"/>
    <origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.7" upper="2.4" effort="8" velocity="20"/>
  </joint>
  <link name="RR_thigh">
    <inertial>
      <origin xyz="0 0 -0.04"/>
      <mass value="0.2"/>
      <inertia ixx="0.00039" ixy="0" ixz="0" iyy="0.00039" iyz="0" izz="3e-05"/>
    </inertial>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.015"/></geometry></collision>
  </link>
  <joint name="RR_calf_joint" type="revolute">
    <parent link="RR_thigh"/><child link="RR_calf"/>
    <origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.85" upper="-0.5" effort="8" velocity="20"/>
  </joint>
  <link name="RR_calf">
    <inertial>
      <origin xyz="0 0 -0.07"/>
      <mass value="0.06"/>
      <inertia ixx="0.000115" ixy="0" ixz="0" iyy="0.000115" iyz="0" izz="4e-06"/>
    </inertial>
  </link>
  <joint name="RR_foot_joint" type="fixed">
    <parent link="RR_calf"/><child link="RR_foot"/>
    <origin xyz="0 0 -0.15"/>
  </joint>
  <link name="RR_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.02"/>
      <inertia ixx="2.61e-06" ixy="0" ixz="0" iyy="2.61e-06" iyz="0" izz="2.61e-06"/>
    </inertial>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.018"/></geometry></collision>
  </link>

  <joint name="RL_hip_joint" type="revolute">
    <parent link="trunk"/><child link="RL_hip"/>
    <origin xyz="-0.15 0.07 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="8" velocity="20"/>
  </joint>
  <link name="RL_hip">
    <inertial>
      <origin xyz="0 0.02 0"/>
      <mass value="0.2"/>
      <inertia ixx="8.33e-05" ixy="0" ixz="0" iyy="8.33e-05" iyz="0" izz="8.33e-05"/>
    </inertial>
  </link>
  <joint name="RL_thigh_joint" type="revolute">
    <parent link="RL_hip"/><child link="RL_thigh"/>
    <origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.7" upper="2.4" effort="8" velocity="20"/>
  </joint>
  <link name="RL_thigh">
    <inertial>
      <origin xyz="0 0 -0.04"/>
      <mass value="0.2"/>
      <inertia ixx="0.00039" ixy="0" ixz="0" iyy="0.00039" iyz="0" izz="3e-05"/>
    </inertial>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.015"/></geometry></collision>
  </link>
  <joint name="RL_calf_joint" type="revolute">
    <parent link="RL_thigh"/><child link="RL_calf"/>
    <origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.85" upper="-0.5" effort="8" velocity="20"/>
  </joint>
  <link name="RL_calf">
    <inertial>
      <origin xyz="0 0 -0.07"/>
      <mass value="0.06"/>
      <inertia ixx="0.000115" ixy="0" ixz="0" iyy="0.000115" iyz="0" izz="4e-06"/>
    </inertial>
  </link>
  <joint name="RL_foot_joint" type="fixed">
    <parent link="RL_calf"/><child link="RL_foot"/>
    <origin xyz="0 0 -0.15"/>
  </joint>
  <link name="RL_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.02"/>
      <inertia ixx="2.61e-06" ixy="0" ixz="0" iyy="2.61e-06" iyz="0" izz="2.61e-06"/>
    </inertial>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.018"/></geometry></collision>
  </link>
</robot>
