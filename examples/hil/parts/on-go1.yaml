# The demo robot behind a Go1's protocol, so that the scenarios can try that back end with the demo policy.
format: 1
base: demo
hardware: {unitree_udp: {layout: go1}}
