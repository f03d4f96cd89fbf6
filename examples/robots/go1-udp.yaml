# A Go1 as Unitree ships it. `--robot go1 --network eth0` needs no file; this one shows the settings.
format: 1
base: go1
hardware:
  unitree_udp:
    layout: go1 # go1_old before Legged_sport 1.36; a1 for an A1 or an Aliengo
    crc: plain  # or masked, if a Go1 does not answer
    address: 192.168.123.10
