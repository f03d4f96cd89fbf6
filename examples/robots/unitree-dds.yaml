# A Go2 as it is shipped. `--robot go2 --network eth0` needs no file; this one shows the settings, at their defaults.
format: 1
base: go2
hardware:
  unitree_dds:
    interface: eth0 # for Unitree's MuJoCo simulator, lo
    domain: 0 # and 1
    address: 192.168.123.161
    motor_mode: 1
