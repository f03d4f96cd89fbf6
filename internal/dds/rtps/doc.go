// Package rtps reads and writes the datagrams of DDS. It keeps no state between them, checks every length, and
// allocates nothing.
//
// A Parser splits a datagram into submessages. A Record is what discovery says of a participant or an endpoint, in the
// payload of one of those. A Builder writes both. rtps.go has the names and numbers that all three share.
package rtps
