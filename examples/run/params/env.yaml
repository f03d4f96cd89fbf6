# A real run's env.yaml holds its whole task, and the import compares deploy.yaml with it. This one has only the rate.
sim: {dt: 0.005}
decimation: 4
