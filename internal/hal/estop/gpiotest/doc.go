// Package gpiotest plays Linux's GPIO character devices for a test, so that a driver runs down to its system calls.
//
// The test gets a process of its own, whose root folder holds nothing but a /dev of plain files. A seccomp filter
// hands each GPIO ioctl to a goroutine, which answers as the kernel would. No real pin can be reached from there.
package gpiotest
