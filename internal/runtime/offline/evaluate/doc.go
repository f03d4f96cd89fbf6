// Package evaluate measures, in the simulator, how well policies track and how much imperfection they survive.
//
// Everything is made of walks (walk.go): whole sessions in virtual time, with the estimator, the safety rules, sensor
// noise and the robot's own motors. They are shared out among the cores (workers.go).
//
//   - tracking.go walks at commands across the trained range, and sums up speed, torque, power and clamping.
//   - axes.go lists the ways in which a walk is made harder, and search.go finds the margins along each.
//   - delay.go estimates the delay that the real robot will have.
//
// table.go puts the result into words for the terminal and the page alike; page.go and plot.go draw it.
package evaluate
