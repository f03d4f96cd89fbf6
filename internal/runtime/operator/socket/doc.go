// Package socket lets other programs command and watch a run, in JSON lines over a Unix socket.
// docs/socket.md describes the protocol, and protocol.go has its types. The server is for Linux only.
//
// The server is one goroutine that polls all its clients (server_linux.go) and gives each a turn (peer_linux.go).
// The collector is off during a run, so it allocates nothing: it has its own parser (parse.go), writes the status by
// hand (status.go), and encodes every refusal beforehand (handle.go). A stop is obeyed even in a line that is no valid
// request (skim.go).
//
// place_linux.go says where a socket is by default, and listen_linux.go makes it. On the client's side are Find,
// Client, and the ScanSender of `trot sim`.
package socket
