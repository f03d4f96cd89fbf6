//go:build linux

package socket

// skim finds the two things that count even in a line that is no valid request: an op that is "stop", and the id.
// It looks only at the keys of the outermost object. texts is room for a parser.
func skim(line, texts []byte) (stop bool, id []byte) {
	depth := 0
	for at := 0; at < len(line); at++ {
		switch line[at] {
		case '{':
			depth++
		case '}':
			depth--
		case '"':
			member := parser{line: line, at: at, texts: texts}
			key := member.text()
			if depth == 1 && member.take(':') {
				switch string(key) {
				case "op":
					stop = stop || string(member.text()) == "stop"
				case "id":
					id = member.id()
				}
			}
			at = closingQuote(line, at)
		}
	}
	return stop, id
}

// closingQuote finds the end of the string that opens at start, whatever it holds.
func closingQuote(line []byte, start int) int {
	at := start + 1
	for at < len(line) && line[at] != '"' {
		if line[at] == '\\' {
			at++
		}
		at++
	}
	return at
}
