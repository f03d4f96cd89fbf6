# The demo robot behind a Go2's protocol, so that the scenarios can try that back end with the demo policy.
format: 1
base: demo
hardware: {unitree_dds: {}}
