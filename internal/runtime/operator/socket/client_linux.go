package socket

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"
)

const (
	// replyTimeout is far longer than a reply takes, unless the run is paused or hangs.
	replyTimeout = 2 * time.Second
	// maxReply bounds what a wrong program at the path can make a client hold. A status is a few kilobytes.
	maxReply = 1 << 20
)

// Client is a connection to a runtime, for one goroutine.
type Client struct {
	Path    string
	conn    net.Conn
	replies *bufio.Scanner
}

// Refusal is the runtime's answer to a request that it did not take. Any other error ends the connection's use.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Dial connects to the runtime at path or, if that is "", to the only one in the default places.
func Dial(path string) (*Client, error) {
	if path == "" {
		found, err := Find()
		if err != nil {
			return nil, err
		}
		path = found
	}
	conn, err := net.DialTimeout("unix", path, replyTimeout)
	if err != nil {
		return nil, cmp.Or(denied(path, err), nobodyAt(path))
	}
	c := &Client{Path: path, conn: conn, replies: bufio.NewScanner(conn)}
	c.replies.Buffer(nil, maxReply)
	return c, nil
}

// Close hangs up, which zeroes any velocity that this client set.
func (c *Client) Close() error { return c.conn.Close() }

// Do sends a request and waits for its reply.
func (c *Client) Do(r Request) error {
	_ = c.conn.SetDeadline(time.Now().Add(replyTimeout)) // a closed connection fails just below
	if err := json.NewEncoder(c.conn).Encode(r); err != nil {
		return fmt.Errorf("lost the runtime: %w", err)
	}
	if !c.replies.Scan() {
		return fmt.Errorf("lost the runtime: %w", cmp.Or(c.replies.Err(), io.EOF))
	}
	var reply struct {
		OK    bool
		Error string
	}
	if err := json.Unmarshal(c.replies.Bytes(), &reply); err != nil {
		return fmt.Errorf("%s does not answer as Trot does: %w", c.Path, err)
	}
	if !reply.OK {
		return Refusal(reply.Error)
	}
	return nil
}

// Status asks for the latest tick.
func (c *Client) Status() (*Status, error) {
	if err := c.Do(Request{Op: "status"}); err != nil {
		return nil, err
	}
	s := new(Status)
	err := json.Unmarshal(c.replies.Bytes(), s)
	if s.Protocol != Protocol {
		err = fmt.Errorf("the runtime speaks protocol %d and this program %d; use the same version of trot for both",
			s.Protocol, Protocol)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}
