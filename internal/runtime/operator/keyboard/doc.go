// Package keyboard turns key presses into an operator's commands.
//
// [Keys] knows what each key means, and holds the velocity that they set only while the terminal
// shows signs of life. `trot monitor` feeds it from its own screen. `trot run` uses a [Listener],
// which takes the terminal whenever the process is in the foreground, and has a decoder tell
// keys from all else that a terminal sends.
package keyboard
