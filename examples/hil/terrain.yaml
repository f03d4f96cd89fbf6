# The demo policy sees nothing, and still walks over low bumps.
format: 1
terrain: rough:0.03
duration_s: 5
timeline:
  - {at_s: 0, command: [0.5, 0, 0]}
expect:
  - {fault: none, fell: false}
  - {from_s: 3, speed: {vx: [0.3, 0.6]}}
