// Package yamlfile reads YAML into a tree that knows its lines and columns, and
// takes values from it strictly. The first mistake sticks: later reads return
// zero values, so a caller reads on and asks Err once at the end.
//
// [Load] and [Parse] first measure the text against the limits (limits.go), since the parser has none, and then
// build a tree of [Node]. [Node.Get] and [Node.Keys] walk it, and the methods in value.go read numbers, words and
// lists from it. [Node.Blanks] then names the keys that were written with no value.
//
// [Set] changes one value in a file's text, and leaves every other byte as the user wrote it.
package yamlfile
