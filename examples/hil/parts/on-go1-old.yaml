# The demo robot behind an older Go1's protocol, so that the scenarios can try that back end with the demo policy.
format: 1
base: demo
hardware: {unitree_udp: {layout: go1_old}}
