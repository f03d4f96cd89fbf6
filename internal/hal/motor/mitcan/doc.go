// Package mitcan drives and emulates CAN motors that take the MIT Mini Cheetah's frame.
//
// The dialects differ in the reply: mit has 6 bytes and no error, cubemars has 8 with a temperature and an error, and
// damiao has 8 with a state beside the id. Only a Damiao can tell its settings, which inspect.go holds against
// robot.yaml. The other two have no harmless request either, so a stalled queue can gather a few more of their targets.
//
// An emulated motor goes limp after its timeout. An emulated Damiao keeps an error after its cause has gone, until the
// driver clears it.
package mitcan
