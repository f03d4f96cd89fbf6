# The demo robot behind a Lite3's protocol, so that the scenarios can try that back end with the demo policy.
format: 1
base: demo
hardware: {lite3: {}}
