# A Go2W as its maker ships it.
format: 1
base: go2w
hardware: {unitree_dds: {}}
