package main

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
)

func TestAssemblyIsCurrent(t *testing.T) {
	for name, want := range files() {
		got, err := os.ReadFile(filepath.Join("..", name))
		if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is stale (%v); run `go generate`", name, err)
		}
	}
}

func TestWordsAreTheirMnemonics(t *testing.T) {
	for suffix, triple := range map[string]string{"_arm64.s": "aarch64", "_arm.s": "armv8a"} {
		var all strings.Builder
		for name, text := range files() {
			if strings.HasSuffix(name, suffix) {
				all.WriteString(text)
			}
		}
		checkWords(t, all.String(), triple)
	}
}

func checkWords(t *testing.T, all, triple string) {
	words := regexp.MustCompile(`WORD \$(\w+) // (.*\n)`).FindAllStringSubmatch(all, -1)
	var source strings.Builder
	for _, w := range words {
		source.WriteString(w[2])
	}
	assemble := exec.Command(testenv.Tool(t, "llvm-mc-19"), "--triple="+triple, "--show-encoding")
	assemble.Stdin = strings.NewReader(source.String())
	listing, err := assemble.Output()
	encodings := regexp.MustCompile(`\[0x(..),0x(..),0x(..),0x(..)\]`).FindAllStringSubmatch(string(listing), -1)
	if err != nil || len(words) == 0 || len(encodings) != len(words) {
		t.Fatalf("%d encodings for %d words: %v", len(encodings), len(words), err)
	}
	for i, e := range encodings {
		bytes, _ := hex.DecodeString(strings.Join(e[1:], ""))
		if want := fmt.Sprintf("0x%08x", binary.LittleEndian.Uint32(bytes)); words[i][1] != want {
			t.Fatalf("wrote %s, want %s, for %s", words[i][1], want, words[i][2])
		}
	}
}
