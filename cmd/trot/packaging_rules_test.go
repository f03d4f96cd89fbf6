package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/trotrt/trot/internal/must"
)

func TestModemManagerIsKeptOffKnownAdaptersOnly(t *testing.T) {
	rules := string(must.Get(os.ReadFile("packaging/60-trot.rules")))
	ids := regexp.MustCompile(`ATTRS\{idVendor\}=="([0-9a-f]{4})", ATTRS\{idProduct\}=="([0-9a-f]{4})"`)
	ignored := map[string]bool{}
	for _, rule := range regexp.MustCompile(`(?m)^[^#\n].*ENV\{ID_MM_DEVICE_IGNORE\}="1"$`).FindAllString(rules, -1) {
		id := ids.FindStringSubmatch(rule)
		if id == nil {
			t.Fatalf("this rule would also hide real modems: %s", rule)
		}
		ignored[id[1]+":"+id[2]] = true
	}
	for _, adapter := range []string{"ad50:60c4", "16d0:117e", "1a86:55d3"} {
		if !ignored[adapter] {
			t.Errorf("ModemManager would hold the adapter %s", adapter)
		}
	}
}
